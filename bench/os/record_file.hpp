#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <string_view>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Writes all of `bytes`. Returns 0, or the `errno` of the write that failed.
int write_all(int descriptor, std::string_view bytes);

/// A file that grows at its end. After a write has failed it takes no more, so what it holds is
/// always the beginning of what it was given.
class RecordFile {
public:
    /// With `background` another thread writes, and the caller waits for a slow disk only when
    /// hours of a run are queued. Throws UserError.
    RecordFile(const std::filesystem::path& path, bool background);

    void append(std::string_view bytes);

    /// Returns once all is written: 0, or the `errno` of the write that failed.
    int drain();

private:
    void write_queued();

    Descriptor file_;
    bool background_;
    int error_ = 0;
    std::string queued_;
    std::future<int> writer_;
};

}  // namespace liftbench::bench
