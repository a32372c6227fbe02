#include <cerrno>
#include <cstring>
#include <new>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <zlib.h>

#include <liftbench/can_db/host/log/log_input.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::size_t input_block_bytes = 65536;
constexpr std::size_t signature_bytes = 8;

InputError cannot_read(const std::string& name) {
    return InputError{{name}, fmt::format("cannot read: {}", std::strerror(errno))};
}

}  // namespace

bool wait_for_input(int descriptor, const FrameSource::Idle& idle) {
    pollfd wanted{descriptor, POLLIN, 0};
    while (!idle || idle()) {
        if (poll(&wanted, 1, 200) > 0) return true;
    }
    return false;
}

// This does not use gzread, which waits on a pipe until its whole buffer is full.
struct LogInput::Gzip {
    explicit Gzip(std::string_view start) : packed(input_block_bytes) {
        start.copy(packed.data(), start.size());
        offer(start.size());
        if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc{};
    }
    Gzip(const Gzip&) = delete;
    Gzip& operator=(const Gzip&) = delete;
    ~Gzip() { inflateEnd(&stream); }

    void offer(std::size_t size) {
        stream.next_in = reinterpret_cast<Bytef*>(packed.data());
        stream.avail_in = static_cast<uInt>(size);
    }

    std::vector<char> packed;
    z_stream stream{};
    bool whole = false;  // between two members
};

LogInput::LogInput(const std::string& path, FrameSource::Idle idle)
    : name_{path == "-" ? "standard input" : printable(path)},
      idle_{std::move(idle)},
      file_{path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)},
      block_(input_block_bytes) {
    if (!file_) throw cannot_read(name_);
    fill(signature_bytes);
    if (!start().starts_with("\x1f\x8b")) return;
    gzip_ = std::make_unique<Gzip>(start());
    fill(signature_bytes);
}

LogInput::~LogInput() = default;

std::string_view LogInput::take() {
    if (gptr() == egptr()) fill(1);
    const std::string_view bytes = start();
    setg(egptr(), egptr(), egptr());
    return bytes;
}

bool LogInput::take(std::size_t count, std::string& bytes) {
    while (count > 0 && sgetc() != traits_type::eof()) {
        const std::string_view part = start().substr(0, count);
        bytes += part;
        gbump(static_cast<int>(part.size()));
        position_ += part.size();
        count -= part.size();
    }
    return count == 0;
}

bool LogInput::cut_short() const { return gzip_ && !gzip_->whole && ended_ && !stopped_; }

LogInput::int_type LogInput::underflow() {
    fill(1);
    return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
}

void LogInput::fill(std::size_t least) {
    std::size_t size = 0;
    while (size < least) {
        char* const to = block_.data() + size;
        const std::size_t room = block_.size() - size;
        const std::size_t got = gzip_ ? read_unpacked(to, room) : read_raw(to, room);
        if (got == 0) break;
        size += got;
    }
    setg(block_.data(), block_.data(), block_.data() + size);
}

std::size_t LogInput::read_raw(char* to, std::size_t room) {
    while (!ended_) {
        stopped_ = !wait_for_input(file_.get(), idle_);
        const ssize_t got = stopped_ ? 0 : read(file_.get(), to, room);
        if (got > 0) return static_cast<std::size_t>(got);
        ended_ = got == 0;
        if (got < 0 && errno != EINTR && errno != EAGAIN) throw cannot_read(name_);
    }
    return 0;
}

std::size_t LogInput::read_unpacked(char* to, std::size_t room) {
    z_stream& stream = gzip_->stream;
    stream.next_out = reinterpret_cast<Bytef*>(to);
    stream.avail_out = static_cast<uInt>(room);
    for (;;) {
        while (gzip_->whole && stream.avail_in > 0 && *stream.next_in == 0) {  // padding
            ++stream.next_in;
            --stream.avail_in;
        }
        if (gzip_->whole && stream.avail_in > 0) gzip_->whole = inflateReset(&stream) != Z_OK;
        const int status = gzip_->whole ? Z_STREAM_END : inflate(&stream, Z_NO_FLUSH);
        gzip_->whole = status == Z_STREAM_END;
        if (stream.avail_out < room) return room - stream.avail_out;
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            throw InputError{{name_},
                             fmt::format("its gzip data is damaged ({})",
                                         stream.msg != nullptr ? stream.msg : "zlib")};
        }
        if (stream.avail_in > 0) continue;
        gzip_->offer(read_raw(gzip_->packed.data(), gzip_->packed.size()));
        if (stream.avail_in == 0) return 0;
    }
}

}  // namespace liftbench
