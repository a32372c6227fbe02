#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>

#include <liftbench/bench/os/record_file.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t most_queued_bytes = std::size_t{64} << 20;

}  // namespace

int write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (written < 0) return errno;
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return 0;
}

RecordFile::RecordFile(const std::filesystem::path& path, bool background)
    : file_{open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)},
      background_{background} {
    if (file_) return;
    const std::string cause = std::strerror(errno);
    throw InputError{{printable(path.string())}, fmt::format("cannot write: {}", cause)};
}

void RecordFile::append(std::string_view bytes) {
    if (error_ != 0) return;
    if (!background_) {
        error_ = write_all(file_.get(), bytes);
        return;
    }
    queued_ += bytes;
    const bool busy =
        writer_.valid() && writer_.wait_for(std::chrono::seconds{0}) != std::future_status::ready;
    if (!busy || queued_.size() > most_queued_bytes) write_queued();
}

int RecordFile::drain() {
    write_queued();
    if (writer_.valid()) error_ = writer_.get();
    return error_;
}

void RecordFile::write_queued() {
    if (writer_.valid()) error_ = writer_.get();
    if (error_ != 0 || queued_.empty()) return;
    writer_ = std::async(std::launch::async, write_all, file_.get(), std::exchange(queued_, {}));
}

}  // namespace liftbench::bench
