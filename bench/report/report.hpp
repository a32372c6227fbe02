#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

class PlantType;
class RecordingReader;

using ReportSink = std::function<void(std::string_view)>;

/// Once a report has this many bytes, only the stretches around errors and at the end have frames
/// and plots.
inline constexpr std::size_t report_limit = 24'000'000;

struct ReportOptions {
    std::string_view result_json;  ///< overrides the recording's own result

    /// Called now and then. Throwing from it abandons the report.
    std::function<void()> meanwhile = [] {};
};

/// Writes all that can be read of a recording as one HTML page, in one pass and in constant
/// memory. Returns the time of the last entry. Throws UserError.
Time write_report(RecordingReader& reader, const ReportSink& sink, const ReportOptions& options);

/// Writes the report of a recording file to another file. A report that could not be written whole
/// is removed.
void write_report(const std::filesystem::path& recording, const std::filesystem::path& report,
                  const PlantType& plant, const ReportOptions& options);

}  // namespace liftbench::bench
