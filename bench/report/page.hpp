#pragma once

// The HTML of a report and of a suite's index. Both are a fixed beginning and then data elements,
// which the page's script draws, so whatever has been appended is a whole page.

#include <cstdint>
#include <string>
#include <string_view>

namespace liftbench::bench {

enum class ReportPage : std::uint8_t { run, suite };

/// The fixed beginning of a page, with its styles and scripts from share/liftbench/web. Throws
/// UserError if one is missing.
std::string page_beginning(ReportPage page);

/// A data element with JSON, escaped so that no text within it can break out.
std::string json_element(std::string_view kind, std::string_view json);

/// A data element with any bytes, compressed with zlib and in base64.
std::string packed_element(std::string_view kind, std::string_view bytes);

}  // namespace liftbench::bench
