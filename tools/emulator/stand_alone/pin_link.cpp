#include "emulator/stand_alone/pin_link.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "emulator/stand_alone/host_files.hpp"

namespace liftbench::emulator {

PinLink::PinLink(Board& board, std::filesystem::path socket, std::vector<PinWire> wires,
                 std::chrono::steady_clock::time_point epoch)
    : board_{board},
      socket_{std::move(socket)},
      wires_{std::move(wires)},
      epoch_{epoch.time_since_epoch()} {
    sockaddr_un address{AF_UNIX};
    if (socket_.native().size() >= sizeof address.sun_path)
        refuse_file(socket_, "this is too long for the name of a socket");
    std::ranges::copy(socket_.native(), address.sun_path);
    const auto* const name = reinterpret_cast<const sockaddr*>(&address);
    Descriptor own{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    if (own.get() < 0) refuse_file(socket_, std::strerror(errno));
    if (wires_.empty()) {
        if (std::filesystem::is_socket(socket_)) std::filesystem::remove(socket_);
        if (bind(own.get(), name, sizeof address) != 0 || listen(own.get(), 1) != 0)
            refuse_file(socket_, std::strerror(errno));
        listener_ = std::move(own);
    } else if (connect(own.get(), name, sizeof address) == 0) {
        meet(std::move(own));
    } else {
        refuse_file(socket_, "no board is there; start the one without --wire first");
    }
    board.pins().on_own_drive = [this](Pin pin, const PinDrive& drive) { tell(pin, drive); };
}

PinLink::~PinLink() {
    board_.pins().on_own_drive = nullptr;
    if (listener_) unlink(socket_.c_str());
}

void PinLink::meet(Descriptor peer) {
    peer_ = std::move(peer);
    peer_time_ = board_.now();
    send_change(only_time, {});  // or else each might wait for the other
    for (unsigned index = 0; index < Pin::count; ++index) {
        const PinDrive& drive = board_.pins().own_drive(Pin::at(index));
        if (drive != PinDrive{}) tell(Pin::at(index), drive);
    }
}

// The pins of a board that has gone float.
void PinLink::part() {
    peer_ = {};
    inbound_.clear();
    for (const unsigned end : std::exchange(driven_, {})) inbound_.push_back({board_.now(), end});
}

void PinLink::tell(Pin pin, const PinDrive& drive) {
    const auto wire = std::ranges::find(wires_, pin, &PinWire::own);
    if (wires_.empty() || wire != wires_.end())
        send_change(wires_.empty() ? pin.index() : wire->other, drive);
}

void PinLink::tell_time() {
    if (board_.now() >= next_telling()) send_change(only_time, {});
}

// A board that takes nothing for a second is parted from this one, rather than miss some edges.
void PinLink::send_change(unsigned end, const PinDrive& drive) {
    if (!peer_) return;
    told_time_ = board_.now();
    const Change change{told_time_ + epoch_, end, drive};
    while (send(peer_.get(), &change, sizeof change, MSG_NOSIGNAL) < 0) {
        pollfd room{peer_.get(), POLLOUT};
        if (errno != EAGAIN || poll(&room, 1, 1000) == 0) return part();
    }
}

void PinLink::take_input() {
    if (!peer_ && listener_) {
        if (Descriptor peer{
                accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)})
            meet(std::move(peer));
    }
    for (Change change{}; peer_;) {
        const ssize_t size = recv(peer_.get(), &change, sizeof change, 0);
        if (size < 0 && errno == EAGAIN) return;
        if (size != sizeof change || change.end > only_time) return part();
        peer_time_ = change.time - epoch_;
        if (change.end == only_time) continue;
        driven_.insert(change.end);
        inbound_.push_back({peer_time_ + wire_time, change.end, change.drive});
    }
}

void PinLink::advance() {
    while (next_event() <= board_.now()) {
        const auto [time, end, drive] = inbound_.front();
        inbound_.pop_front();
        const bool drives = drive.kind == PinDrive::Kind::voltage;
        if (end == PinWire::reset) {
            holds_reset_ = drives && drive.volts < Pins::supply_volts / 2;
        } else if (end == PinWire::power) {
            cuts_power_ = drives && drive.volts > Pins::supply_volts / 2;
        } else if (wires_.empty()) {
            board_.pins().drive(Pin::at(end), drive);
        } else if (const auto wire = std::ranges::find(wires_, end, &PinWire::other);
                   wire != wires_.end()) {
            board_.pins().drive(wire->own, drive);
        }
    }
}

}  // namespace liftbench::emulator
