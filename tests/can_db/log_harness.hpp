#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

#include "support/files.hpp"

namespace liftbench {

using Lines = std::vector<std::string>;

inline std::string as_cansend(const LogFrame& frame) {
    std::string line;
    candump_writer()->write(line, frame, nullptr);
    return line.substr(line.find(' ', 20) + 1, line.size() - line.find(' ', 20) - 2);
}

/// All that is read of a file with these bytes.
struct Log {
    explicit Log(const std::string& bytes, const LogOptions& options = {}) {
        static const test::TempDir folder;
        const auto reader =
            read_log(std::make_unique<LogInput>(folder.write("f", bytes), nullptr), options,
                     [this](const Location& where, const std::string& cause) {
                         warnings.push_back(fmt::format("{}: {}", where.line, cause));
                     });
        for (LogFrame frame; reader->next(frame);) {
            frames.push_back(as_cansend(frame));
            times.push_back(frame.timed ? frame.time : never);
            channels.emplace_back(frame.channel);
        }
        origin = reader->origin();
        unread = reader->unread();
    }

    Lines frames;
    std::vector<Time> times;
    Lines channels;
    Lines warnings;
    std::optional<Time> origin;
    std::uint64_t unread = 0;
};

inline LogOptions with_names(const dbc::Database& names) {
    return {.database = [&names](std::string_view) -> const dbc::Database& { return names; }};
}

/// Each case is a line, and its frame as for cansend.
inline void expect_frames(const std::string& header,
                          const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [line, frame] : cases) {
        const Log log{header + line + "\n"};
        EXPECT_THAT(log.frames, testing::ElementsAre(frame)) << line;
        EXPECT_THAT(log.warnings, testing::IsEmpty()) << line;
    }
}

/// Each of these lines is reported by its number, and counted as a frame that was not read.
inline void expect_unreadable(const std::string& header, const Lines& lines) {
    const std::string place = fmt::format("{}: ", std::ranges::count(header, '\n') + 1);
    for (const std::string& line : lines) {
        const Log log{header + line + "\n"};
        EXPECT_THAT(log.frames, testing::IsEmpty()) << line;
        EXPECT_THAT(log.warnings, testing::ElementsAre(testing::StartsWith(place))) << line;
        EXPECT_EQ(log.unread, 1) << line;
    }
}

}  // namespace liftbench
