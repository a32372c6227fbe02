#include "emulator/stand_alone/socket_bus.hpp"

#include <liftbench/bench/os/interfaces.hpp>

namespace liftbench::emulator {

SocketBus::SocketBus(Board& board, std::size_t controller,
                     const std::optional<std::string>& interface)
    : board_{board}, controller_{controller}, rates_{board.settings().bus_of(controller).rates} {
    if (!interface) return;
    bench::create_interface(*interface);
    socket_ = std::make_unique<CanSocket>(*interface);
    if (rates_.data != 0) socket_->carry_fd();
}

// vcan delivers a burst at once, which no real bus could.
void SocketBus::take_input(Time now) {
    while (const auto received = socket_ ? socket_->read() : std::nullopt) {
        if (received->error_frame) continue;
        last_arrival_ = std::max(now, last_arrival_ + frame_time(received->frame, rates_));
        inbound_.push_back({last_arrival_, received->frame});
    }
}

void SocketBus::advance() {
    for (; !inbound_.empty() && inbound_.front().time <= board_.now(); inbound_.pop_front()) {
        if (board_.running()) board_.can(controller_).receive(inbound_.front().frame);
    }
    if (sent_at_ <= board_.now()) {
        sent_at_ = never;
        if (board_.running()) board_.can(controller_).send_ended(ticket_, ending_);
    }
    if (board_.running() && sent_at_ == never) send_next();
}

void SocketBus::send_next() {
    offers_.clear();
    board_.can(controller_).settle(offers_);
    if (offers_.empty()) return;
    const bool written =
        socket_ && socket_->write(offers_[0].frame) == CanSocket::WriteResult::written;
    ending_ = written ? CanController::Ending::sent : CanController::Ending::error;
    ticket_ = offers_[0].ticket;
    sent_at_ = board_.now() + frame_time(offers_[0].frame, rates_);
    board_.can(controller_).send_started(ticket_);
}

}  // namespace liftbench::emulator
