#pragma once

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include <liftbench/bench/os/batch_queue.hpp>
#include <liftbench/bench/rig/observer.hpp>

namespace liftbench::bench {

/// Writes the delivered frames and the errors, or the wires' changes, as a candump log. Another
/// thread does the writing, in whole lines, so a slow disk does not make a real-time run late.
class TraceFile final : public Observer {
public:
    enum class Medium : bool { bus, wires };

    /// `channels` has a name for each bus. Throws UserError. What the file held stays until the run
    /// has something to write.
    TraceFile(const std::filesystem::path& path, Medium medium, std::vector<std::string> channels);

    void frame(Time time, const BusFrame& frame, bool delivered) override;
    void bus_error(Time time, std::string_view endpoint, const BusError& error) override;
    void wire(Time time, const Frame& value) override;

    /// Writes what is left. Throws UserError if any write failed.
    void finish();

private:
    void add(Time time, const BusFrame& frame);
    void write_block(const std::string& lines);

    std::filesystem::path path_;
    Medium medium_;
    std::vector<std::string> channels_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;

    // Owned by the queue's thread until the queue is drained.
    bool truncated_ = false;
    int error_ = 0;

    std::atomic<bool> finished_{false};
    BatchQueue<std::string> batches_;
};

}  // namespace liftbench::bench
