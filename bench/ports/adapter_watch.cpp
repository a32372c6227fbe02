#include <fmt/format.h>

#include <liftbench/bench/ports/adapter_watch.hpp>
#include <liftbench/bench/rig/result.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// Any board sends something within this time.
constexpr Duration deserted_after = 1s;

/// An adapter that is back on a live bus hears something within this time.
constexpr Duration time_to_hear_again = 200ms;

/// Adds to a count, which is unknown if it is zero and something may be missing from it.
void add_to(std::optional<std::uint64_t>& count, std::uint64_t more, bool complete) {
    const std::uint64_t sum = count.value_or(0) + more;
    count = sum > 0 || (count && complete) ? std::optional{sum} : std::nullopt;
}

}  // namespace

AdapterWatch::AdapterWatch(Link& link, Adapter& adapter, Callbacks callbacks)
    : link_{link}, adapter_{adapter}, callbacks_{std::move(callbacks)} {
    link.make_physical([this](const BusFrame& frame) { error_frame(frame.classic()); });
}

void AdapterWatch::start() {
    started_ = true;
    overruns_ = adapter_.overruns();
    bus_off_ = adapter_.status().state == ControllerState::bus_off;
}

void AdapterWatch::error_frame(const Frame& frame) {
    bus_off_ = bus_off_ || state_in(frame) == ControllerState::bus_off;
    const std::string text = describe_error_frame(frame);
    if (std::exchange(last_error_, text) != text) callbacks_.error(text);
}

void AdapterWatch::supervise(Time now, bool boards_up) {
    now_ = now;
    boards_up_ = boards_up;
    adapter_.supervise(now);
    recover(now);
    if (!boards_up || !started_) excused_until_ = now + 2 * Link::expiry;
    explain_expired(now);
}

// An adapter that is bus-off may take frames, and drop them without a word.
void AdapterWatch::report_bus_off() {
    left_the_bus_ = true;
    callbacks_.invalid(link_.name() + " went bus-off; check wiring, termination and bit rate");
}

void AdapterWatch::recover(Time now) {
    if (std::exchange(bus_off_, false)) {
        if (started_) report_bus_off();
        restart_at_ = std::min(restart_at_, now + adapter_.recovery_time());
    }
    if (now < restart_at_) return;
    restart_at_ = never;
    if (adapter_.status().state != ControllerState::bus_off)
        return callbacks_.error("it has recovered from bus-off by itself");
    callbacks_.error(adapter_.restart()
                         ? "bus-off; the bench has restarted it"
                         : "bus-off; the bench cannot restart it, so it stays so until `sudo "
                           "liftbench up`");
}

void AdapterWatch::explain_expired(Time now) {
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
    lost_ += link_.expired() - explained_;
    callbacks_.invalid(
        fmt::format("the bench lost frames on {}: its transmit queue stayed full; the adapter is "
                    "too slow, or {}",
                    link_.name(), nobody_acknowledges));
}

void AdapterWatch::finish(bool failed) {
    if (!started_) return;
    if (bus_off_) report_bus_off();
    if (expiring_since_ != never) report_expired();
    if (const std::uint64_t overruns = adapter_.overruns(); overruns > overruns_) {
        lost_ += overruns - overruns_;
        callbacks_.invalid(
            fmt::format("the bench lost {} or more frames on {}: the adapter overran",
                        overruns - overruns_, link_.name()));
    }
    const bool has_heard = link_.last_input() > Time{0};
    if (!failed || !boards_up_ || !has_heard || adapter_.reports().bus_errors) return;
    if (adapter_.has_gone_deaf(deserted_after - (now_ - link_.last_input()), time_to_hear_again)) {
        left_the_bus_ = true;
        callbacks_.invalid(link_.name() +
                           " heard the bus again only after a restart, so it had probably gone "
                           "bus-off; check wiring, termination and bit rate");
    }
}

void AdapterWatch::correct(RealTimeFigures& figures) const {
    const AdapterReports reports = adapter_.reports();
    add_to(figures.lost_frames, lost_, reports.full_queue && reports.overruns && !left_the_bus_);
    add_to(figures.error_frames, 0, reports.bus_errors);
    const std::string port = printable(link_.name());
    if (const std::optional<std::string> gaps = reports.gaps())
        figures.uncounted.push_back(fmt::format("{} {}", port, *gaps));
    if (left_the_bus_) figures.uncounted.push_back(port + " missed frames while it was bus-off");
}

}  // namespace liftbench::bench
