#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <liftbench/bench/results/recording.hpp>

namespace liftbench::bench {

/// Stores entries, which come in order of time, as a recording. Its memory is one batch.
class RecordingWriter {
public:
    /// Writes the header. For a real-time run, all further work happens on another thread. Throws
    /// UserError if the file cannot be opened.
    RecordingWriter(const std::filesystem::path& path, const recorded::Header& header);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;

    /// Writes what is left, so a run that throws still leaves all that it saw.
    ~RecordingWriter();

    void add(const recorded::Entry& entry);

    /// Adds a frame after the prelude. Frames have their own overload because there are so many.
    void add(Time time, const BusFrame& frame, EndpointIndex sender, bool delivered);

    /// Ends the batch now, instead of when it is full.
    void flush();

    /// Waits for the disk. Returns why the file is not whole, if it is not.
    std::optional<std::string> drain();

private:
    class Encoder;
    class Relay;
    std::unique_ptr<Encoder> encoder_;
    std::unique_ptr<Relay> relay_;  // only in real time
};

}  // namespace liftbench::bench
