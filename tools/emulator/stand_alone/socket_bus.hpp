#pragma once

#include <deque>
#include <memory>

#include <liftbench/can_db/host/can_socket.hpp>

#include "emulator/board.hpp"

namespace liftbench::emulator {

/// Joins one of a board's CAN controllers to a SocketCAN interface, at the pace of a real bus.
class SocketBus {
public:
    /// Without an interface, nobody acknowledges. Throws UserError.
    SocketBus(Board& board, std::size_t controller, const std::optional<std::string>& interface);

    void take_input(Time now);
    Time next_event() const {
        return std::min(sent_at_, inbound_.empty() ? never : inbound_.front().time);
    }
    /// Does what is due at the board's time.
    void advance();

    int descriptor() const { return socket_ ? socket_->descriptor() : -1; }

private:
    struct Arrival {
        Time time;
        BusFrame frame;
    };

    void send_next();

    Board& board_;
    std::size_t controller_;
    BitRates rates_;
    std::unique_ptr<CanSocket> socket_;
    std::deque<Arrival> inbound_;
    Time last_arrival_{0};
    std::vector<CanController::Offer> offers_;
    std::uint32_t ticket_ = 0;
    CanController::Ending ending_ = CanController::Ending::sent;
    Time sent_at_ = never;
};

}  // namespace liftbench::emulator
