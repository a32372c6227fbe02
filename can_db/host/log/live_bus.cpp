#include <liftbench/can_db/host/log/live_bus.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {

LiveBus::LiveBus(const std::string& interface, Idle idle)
    : name_{printable(interface)}, idle_{std::move(idle)}, socket_{interface} {
    socket_.notice_fd();
}

bool LiveBus::next(LogFrame& frame) {
    // A reader that never catches up must still hear the user.
    constexpr int most_unbroken = 20'000;
    if (++unbroken_ == most_unbroken) {
        unbroken_ = 0;
        if (!idle_()) return false;
    }
    while (!socket_.read_any(frame)) {
        unbroken_ = 0;
        if (socket_.gone()) throw InputError{{name_}, "the interface was unplugged or removed"};
        if (!wait_for_input(socket_.descriptor(), idle_)) return false;
    }
    frame.channel = name_;
    return true;
}

}  // namespace liftbench
