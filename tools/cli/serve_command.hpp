#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::cli {

struct ServeOptions {
    std::optional<std::string> input;
    std::string listen;
    std::optional<std::string> out;
    bool force = false;
};

/// `program` is how the user called liftbench.
int serve_command(const std::string& program, const bench::Options& options,
                  const ServeOptions& serve);

}  // namespace liftbench::cli
