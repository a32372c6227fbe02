#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>

#include <liftbench/bench/os/record_file.hpp>
#include <liftbench/bench/results/file_with_tail.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

FileWithTail::FileWithTail(const std::filesystem::path& path)
    : path_{path}, file_{open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)} {
    if (!file_) check(errno);
}

void FileWithTail::append(std::string_view body, std::string tail) {
    // Spaces cover the rest of a longer tail, so a kill before the truncation leaves a whole file.
    std::string text = std::string{body} + tail;
    const std::size_t size = text.size();
    if (size < tail_.size()) text.resize(tail_.size(), ' ');
    const int error = write_at(body_size_, text);
    if (error != 0) write_at(body_size_, tail_);
    const std::size_t end = body_size_ + (error == 0 ? size : tail_.size());
    const bool cut = ftruncate(file_.get(), static_cast<off_t>(end)) == 0 || errno == EINVAL;
    check(error != 0 || cut ? error : errno);
    body_size_ += body.size();
    tail_ = std::move(tail);
}

void FileWithTail::rewrite_start(std::string_view text) { check(write_at(0, text)); }

int FileWithTail::write_at(std::size_t offset, std::string_view text) {
    if (lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET) < 0) return errno;
    return write_all(file_.get(), text);
}

void FileWithTail::check(int error) const {
    if (error == 0) return;
    throw InputError{{printable(path_.string())},
                     fmt::format("cannot write: {}", std::strerror(error))};
}

}  // namespace liftbench::bench
