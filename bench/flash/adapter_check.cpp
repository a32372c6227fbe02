#include <fmt/format.h>

#include <liftbench/bench/flash/adapter_check.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::bench {
namespace {

/// Each frame that is acknowledged takes 1 off the transmit error count, so this many bring any
/// count below the warning level. They are also more than an adapter's queues hold.
constexpr int frames_to_clear_a_count = 160;

/// A board sends NodeStatus every second.
constexpr Duration time_to_hear_a_board = 1500ms;

/// An adapter tells of an error within this time, even if it must be asked.
constexpr Duration time_for_errors = 150ms;

void await_errors(PortBus& bus) {
    for (const Time deadline = bus.now() + time_for_errors; bus.now() < deadline;)
        bus.receive(deadline);
}

/// What has gone wrong since the port was opened, such as "reports stuff error".
std::optional<std::string> new_trouble(const PortBus& bus, const AdapterStatus& status) {
    const AdapterStatus& first = bus.first_status();
    if (!bus.last_error().empty()) return "reports " + bus.last_error();
    if (status.state > first.state) return status.trouble();
    if (status.transmit_errors > first.transmit_errors) return "has counted transmit errors";
    if (status.receive_errors > first.receive_errors) return "has counted receive errors";
    return std::nullopt;
}

/// All that can be said in favour of an adapter, as "reports no errors". Throws UserError if it has
/// new trouble.
std::string clean_record(const PortBus& bus, const Adapter& adapter) {
    const AdapterStatus status = adapter.status();
    if (const std::optional<std::string> trouble = new_trouble(bus, status)) {
        throw UserError{
            fmt::format("{} {}; check wiring, termination and bit rates", bus.port(), *trouble)};
    }
    if (adapter.overflows() > 0)
        throw UserError{bus.port() + " loses frames; plug it in again, or try another adapter"};
    const std::optional<std::string> gaps = adapter.reports().gaps();
    if (const std::optional<std::string> old = status.trouble()) {
        return fmt::format("{} from earlier use, which `sudo liftbench up` clears{}", *old,
                           gaps ? "; it " + *gaps : "");
    }
    if (gaps && !adapter.reports().bus_errors) return *gaps;
    return "reports no errors" + (gaps ? ", but " + *gaps : "");
}

}  // namespace

// Whoever can send can acknowledge. One frame that is sent in vain makes an adapter error-passive,
// but that shows nothing if it is so already.
std::string examine_acknowledgement(PortBus& bus, const Adapter& adapter) {
    namespace uds = board::uds;
    const Frame request{uds::request_id(0), 3, {2, uds::tester_present, uds::no_answer}};
    const int count = bus.first_status().trouble() ? frames_to_clear_a_count : 1;
    bool sent = true;
    for (int i = 0; sent && i < count; ++i) sent = bus.send(request);
    const bool heard = bus.receive(bus.now() + time_to_hear_a_board).has_value();
    await_errors(bus);

    const AdapterStatus status = adapter.status();
    if (sent && heard && status.state < ControllerState::passive) {
        return fmt::format("{}: another node is on the bus, and the adapter {}", bus.port(),
                           clean_record(bus, adapter));
    }
    const std::optional<std::string> trouble = status.trouble();
    throw UserError{fmt::format(
        "{}: {}{}{}", bus.port(), nobody_acknowledges, trouble ? "; the adapter " + *trouble : "",
        bus.last_error().empty() ? "" : "; it reports " + bus.last_error())};
}

std::string examine_errors(PortBus& bus, const Adapter& adapter) {
    await_errors(bus);
    return fmt::format("{} {}", bus.port(), clean_record(bus, adapter));
}

}  // namespace liftbench::bench
