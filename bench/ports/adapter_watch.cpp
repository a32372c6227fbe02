#include <fmt/format.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/adapter_watch.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::bench {
namespace {

/// Any board sends something within this time.
constexpr Duration deserted_after = 1s;

}  // namespace

AdapterWatch::AdapterWatch(Link& link, Callbacks callbacks)
    : link_{link}, callbacks_{std::move(callbacks)} {
    link.make_physical([this](const BusFrame& frame) { error_frame(frame.classic()); });
}

void AdapterWatch::start() {
    started_ = true;
    overruns_ = adapter_overruns(link_.name());
}

void AdapterWatch::error_frame(const Frame& frame) {
    bus_off_ = bus_off_ || (frame.id.number() & CAN_ERR_BUSOFF) != 0;
    const std::string text = describe_error_frame(frame);
    if (std::exchange(last_error_, text) != text) callbacks_.error(text);
}

void AdapterWatch::supervise(Time now, bool boards_up) {
    // The kernel takes frames for an adapter that is bus-off, and drops them without a word.
    if (std::exchange(bus_off_, false)) {
        if (started_)
            callbacks_.invalid(link_.name() +
                               " went bus-off; check wiring, termination and bit rate");
        callbacks_.error("bus-off; " + recover_adapter(link_.name()));
    }
    if (!boards_up || !started_) excused_until_ = now + 2 * Link::expiry;
    if (link_.expired() == explained_) return;
    expiring_since_ = std::min(expiring_since_, now);
    if (now > excused_until_) {
        if (link_.last_input() > expiring_since_) {
            report_expired();
        } else if (now - link_.last_input() > deserted_after) {
            callbacks_.unacknowledged();
        } else {
            return;
        }
    }
    explained_ = link_.expired();
    expiring_since_ = never;
}

void AdapterWatch::report_expired() {
    callbacks_.invalid(
        fmt::format("the bench lost frames on {}: its transmit queue stayed full; the adapter is "
                    "too slow, or {}",
                    link_.name(), nobody_acknowledges));
}

void AdapterWatch::finish() {
    if (!started_) return;
    if (expiring_since_ != never) report_expired();
    if (const std::uint64_t overruns = adapter_overruns(link_.name()); overruns > overruns_)
        callbacks_.invalid(fmt::format("the bench lost {} frames on {}: the adapter overran",
                                       overruns - overruns_, link_.name()));
}

}  // namespace liftbench::bench
