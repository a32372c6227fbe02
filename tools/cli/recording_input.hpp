#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include <fmt/format.h>

#include <liftbench/bench/lift/lift_type.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {

/// A recording that the user has named; `-` is standard input. Throws UserError.
class RecordingInput {
public:
    explicit RecordingInput(const std::string& path, bench::RecordingReader::Prelude prelude = {})
        : where_{printable(path)},
          reader_{path == "-" ? std::cin : open(path), path, bench::lift_type(), prelude} {}

    bench::RecordingReader& reader() { return reader_; }

    /// After the last entry, which was at `last`: warns if the recording is cut short, and throws
    /// if it is damaged.
    void check_ending(Time last) const {
        using Ending = bench::RecordingReader::Ending;
        if (reader_.ending() == Ending::damaged) {
            throw InputError{
                where_, fmt::format("this recording is damaged after {:.3f} s", to_seconds(last))};
        }
        if (reader_.ending() == Ending::cut_short) {
            fmt::print(stderr,
                       "warning: {} is cut short after {:.3f} s: its run was killed, filled the "
                       "disk, or is still going\n",
                       where_.file, to_seconds(last));
        }
    }

private:
    std::istream& open(const std::string& path) {
        file_.open(path, std::ios::binary);
        if (!file_) throw InputError{where_, fmt::format("cannot read: {}", std::strerror(errno))};
        if (std::filesystem::is_directory(path))
            throw InputError{where_, "this is a folder; give one of the .lbr files in it"};
        return file_;
    }

    Location where_;
    std::ifstream file_;
    bench::RecordingReader reader_;
};

}  // namespace liftbench::cli
