#pragma once

#include <chrono>
#include <deque>

#include <liftbench/can_db/support/descriptor.hpp>

#include "emulator/board.hpp"
#include "emulator/programs.hpp"

namespace liftbench::emulator {

/// Wires between the pins of two stand-alone boards, over a Unix socket. The board that has no list
/// of wires makes the socket, and the other connects to it.
class PinLink {
public:
    /// A change takes this long. Each board may run so far ahead of the other, and no edge comes
    /// late.
    static constexpr Duration wire_time = 2ms;

    /// `epoch` is when the board's time was 0. Throws UserError.
    PinLink(Board& board, std::filesystem::path socket, std::vector<PinWire> wires,
            std::chrono::steady_clock::time_point epoch);
    PinLink(const PinLink&) = delete;
    PinLink& operator=(const PinLink&) = delete;
    ~PinLink();

    void take_input();
    Time next_event() const { return inbound_.empty() ? never : inbound_.front().time; }
    /// Does what is due at the board's time.
    void advance();

    /// The board must not run past this time, since the other may still change a pin before it.
    Time horizon() const { return peer_ ? peer_time_ + wire_time : never; }
    /// Tells the other board how far this one has run.
    void tell_time();
    /// When the other board must next be told.
    Time next_telling() const { return peer_ ? told_time_ + wire_time / 2 : never; }

    int descriptor() const { return peer_ ? peer_.get() : listener_.get(); }

    /// What the other board does to this one's reset line, and to the relay of its supply.
    bool holds_reset() const { return holds_reset_; }
    bool cuts_power() const { return cuts_power_; }

private:
    /// It names a pin of the board that made the socket. On the way, its time is the host's.
    struct Change {
        Time time;
        unsigned end;
        PinDrive drive;
    };

    /// As an end, this stands for no change.
    static constexpr unsigned only_time = PinWire::power + 1;

    void send_change(unsigned end, const PinDrive& drive);
    void meet(Descriptor peer);
    void part();
    void tell(Pin pin, const PinDrive& drive);

    Board& board_;
    std::filesystem::path socket_;
    std::vector<PinWire> wires_;
    Duration epoch_;
    Descriptor listener_;
    Descriptor peer_;
    Time peer_time_{0};
    Time told_time_{0};
    std::deque<Change> inbound_;
    std::set<unsigned> driven_;
    bool holds_reset_ = false;
    bool cuts_power_ = false;
};

}  // namespace liftbench::emulator
