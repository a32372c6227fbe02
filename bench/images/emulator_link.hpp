#pragma once

#include <bit>
#include <string>

#include <emulator.pb.h>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::bench {

/// Messages on two pipes, one in each direction by turns. Calls block, and return false once the
/// other end has gone. A turn on a socket would cost half as much again.
class MessageStream {
public:
    MessageStream(int input, int output) : input_{input}, output_{output} {}

    bool write(const google::protobuf::MessageLite& message);
    bool read(google::protobuf::MessageLite& message);

private:
    bool await_room() const;

    int input_;
    int output_;
    std::string buffer_;
};

template <typename Entry>
Frame frame_in(const Entry& entry) {
    return {FrameId::from_raw(entry.id()), static_cast<std::uint8_t>(entry.length()),
            std::bit_cast<Payload>(entry.data())};
}

template <typename Entry>
void put_frame(Entry& entry, const Frame& frame) {
    entry.set_id(frame.id.raw());
    entry.set_length(frame.length);
    entry.set_data(std::bit_cast<std::uint64_t>(frame.data));
}

}  // namespace liftbench::bench
