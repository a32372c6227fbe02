#pragma once

#include <bit>
#include <string>

#include <emulator.pb.h>

#include <liftbench/bench/images/pin_name.hpp>
#include <liftbench/bench/images/pin_signals.hpp>
#include <liftbench/can_db/core/bus_frame.hpp>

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
BusFrame frame_in(const Entry& entry, BusIndex bus = 0) {
    BusFrame frame =
        BusFrame::from({FrameId::from_raw(entry.id()), static_cast<std::uint8_t>(entry.length()),
                        std::bit_cast<Payload>(entry.data())},
                       bus);
    if (entry.flags() == 0) return frame;
    frame.fd = true;
    frame.switches_bitrate = (entry.flags() & 2) != 0;
    frame.error_passive = (entry.flags() & 4) != 0;
    std::copy_n(entry.text().begin(), std::min(entry.text().size(), frame.data.size()),
                frame.data.begin());
    return frame;
}

template <typename Entry>
void put_frame(Entry& entry, const BusFrame& frame) {
    entry.set_id(frame.id.raw());
    entry.set_length(frame.length);
    if (!frame.fd) return entry.set_data(std::bit_cast<std::uint64_t>(frame.classic().data));
    entry.set_flags(1U | (frame.switches_bitrate ? 2U : 0U) | (frame.error_passive ? 4U : 0U));
    entry.set_text(frame.data.data(), frame.length);
}

inline void put_drive(schema::PinDriven& entry, const PinDrive& drive) {
    entry.set_kind(static_cast<std::uint32_t>(drive.kind));
    entry.set_volts(drive.volts);
    entry.set_duty(drive.duty);
    entry.set_hz(drive.hz);
}

inline PinDrive drive_in(const schema::PinDriven& entry) {
    return {static_cast<PinDrive::Kind>(entry.kind()), entry.volts(), entry.duty(), entry.hz()};
}

inline void put_state(schema::PinChanged& entry, Pin pin, const PinState& state) {
    entry.set_pin(pin.index());
    entry.set_time_ns(state.time.count());
    entry.set_high(state.high);
    entry.set_floating(state.floating);
    entry.set_volts(state.volts);
    entry.set_duty(state.duty);
    entry.set_hz(state.hz);
}

inline PinState state_in(const schema::PinChanged& entry) {
    return {Time{entry.time_ns()}, entry.high(), entry.floating(),
            entry.volts(),         entry.duty(), entry.hz()};
}

}  // namespace liftbench::bench
