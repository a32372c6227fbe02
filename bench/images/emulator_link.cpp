#include <array>
#include <cerrno>
#include <cstring>

#include <poll.h>
#include <unistd.h>

#include <liftbench/bench/images/emulator_link.hpp>

namespace liftbench::bench {
namespace {

using MessageSize = std::uint32_t;

}  // namespace

bool MessageStream::write(const google::protobuf::MessageLite& message) {
    buffer_.resize(sizeof(MessageSize));
    message.AppendToString(&buffer_);
    const auto size = static_cast<MessageSize>(buffer_.size());
    std::memcpy(buffer_.data(), &size, sizeof size);
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = TEMP_FAILURE_RETRY(::write(output_, &buffer_[done], size - done));
        if (count < 0 && errno == EAGAIN && await_room()) continue;
        if (count <= 0) return false;
        done += static_cast<std::size_t>(count);
    }
    return true;
}

bool MessageStream::await_room() const {
    std::array<pollfd, 2> ends{{{output_, POLLOUT, 0}, {input_, 0, 0}}};
    return TEMP_FAILURE_RETRY(poll(ends.data(), ends.size(), -1)) > 0 && ends[1].revents == 0;
}

// Nothing follows a message before its answer, so one call usually gets all of it.
bool MessageStream::read(google::protobuf::MessageLite& message) {
    MessageSize size = sizeof size;
    for (std::size_t done = 0; done < size;) {
        buffer_.resize(std::max<std::size_t>(size, 1024));
        const ssize_t count =
            TEMP_FAILURE_RETRY(::read(input_, &buffer_[done], buffer_.size() - done));
        if (count <= 0) return false;
        done += static_cast<std::size_t>(count);
        if (done >= sizeof size) std::memcpy(&size, buffer_.data(), sizeof size);
    }
    return message.ParseFromArray(&buffer_[sizeof size], static_cast<int>(size - sizeof size));
}

}  // namespace liftbench::bench
