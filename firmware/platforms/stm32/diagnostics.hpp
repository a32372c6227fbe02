#pragma once

#include <liftbench/can_db/core/isotp.hpp>
#include <liftbench/firmware/board/uds.hpp>

#include "can.hpp"
#include "system.hpp"

namespace liftbench::stm32 {

/// A board's end of UDS. It resets the board when an answer asks for that.
class Diagnostics {
public:
    Diagnostics(Can& can, std::uint8_t node, std::span<std::uint8_t> buffer)
        : can_{can}, link_{board::uds::response_id(node), buffer} {}

    /// The request that a frame for this board completes, if any.
    board::Bytes receive(const Frame& frame) {
        const board::Bytes request = link_.receive(frame, now());
        flush();
        return request;
    }

    void reply(const board::uds::Answer& answer) {
        if (answer.size > 0) link_.send(answer.bytes());
        flush();
        if (answer.then == board::uds::Answer::Then::nothing) return;
        order_ = answer.then == board::uds::Answer::Then::reset ? BootOrder::none : BootOrder::stay;
        reset_at_ = now() + (answer.size > 0 ? time_to_answer : 0ms);
    }

    /// One of this board's frames has gone out.
    void sent(const Frame& frame) {
        if (reset_at_ != never && frame.id.number() >> 16 == 0x18DA) reset(order_);
    }

    /// When `poll` must next be called.
    Time due() const { return reset_at_; }

    void poll(Time time) const {
        if (time >= reset_at_) reset(order_);
    }

private:
    static constexpr std::chrono::milliseconds time_to_answer{100};

    void flush() {
        while (const std::optional<Frame> frame = link_.next_frame(now()))
            can_.send(*frame, Trigger::event);
    }

    Can& can_;
    IsoTp link_;
    BootOrder order_ = BootOrder::none;
    Time reset_at_ = never;
};

}  // namespace liftbench::stm32
