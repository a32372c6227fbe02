#pragma once

#include <array>
#include <optional>
#include <span>

#include <liftbench/can_db/core/send_queue.hpp>
#include <liftbench/firmware/board/filter_set.hpp>

namespace liftbench::stm32 {

/// The bxCAN controller, on PB8 (receive) and PB9 (transmit). It recovers from bus-off by itself.
/// The chip has only one, and all calls are for the main loop.
class Can {
public:
    explicit Can(std::span<SendQueue::Entry> storage) : queue_{storage} {}

    /// Starts the controller, which joins the bus once the bus is idle. False if the clock cannot
    /// give that bit rate.
    static bool start(std::uint32_t clock_hz, std::uint32_t bitrate,
                      const board::FilterSet& filters);

    /// False if the queue is full.
    bool send(const Frame& frame, Trigger trigger) { return queue_.push(frame, trigger); }

    /// Hands the chip the most urgent frames, and takes one back if it is in their way.
    void fill_mailboxes();

    /// Gives each frame that has gone out, once.
    std::optional<Frame> next_sent();

    static std::optional<Frame> next_received();

    static std::uint8_t transmit_errors();
    static std::uint8_t receive_errors();

private:
    struct Slot {
        SendQueue::Entry entry;
        bool full = false;
        bool recalled = false;
    };

    void load(std::size_t mailbox);

    SendQueue queue_;
    std::array<Slot, 3> slots_{};
};

}  // namespace liftbench::stm32
