#pragma once

// Images as lines of hexadecimal digits. The functions that read them throw UserError, with the
// line, for a file that is damaged or cut short.

#include <string>
#include <vector>

#include <liftbench/bench/images/elf_file.hpp>

namespace liftbench::bench {

std::vector<Segment> hex_segments(const std::string& text, Location where);

bool looks_like_s_records(const std::string& contents);
std::vector<Segment> s_record_segments(const std::string& text, Location where);

}  // namespace liftbench::bench
