#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/rig/result.hpp>

namespace liftbench::bench {

/// The result as one line of JSON, without its line end.
std::string to_json(const Result& result);

/// A few lines for a person to read.
std::string summarise(const Result& result);

/// The summary without its figures: the verdict, its cause and the firmware.
std::string summary_head(const Result& result);

/// Lines as a summary indents them, with the label before the first.
std::string summary_rows(std::string_view label, const std::vector<std::string>& lines);

}  // namespace liftbench::bench
