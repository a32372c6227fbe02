#include <algorithm>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/if_link.h>
#include <net/if.h>
extern "C" {
#include <libsocketcan.h>
}

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/fd_mode.hpp>
#include <liftbench/bench/ports/slcan_line.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::bench {
namespace {

constexpr std::uint32_t restart_ms = 100;

/// USB adapters ignore the baud rate, and a UART needs about this much for a busy bus.
constexpr std::uint32_t slcan_baud = 3'000'000;

/// libsocketcan prints whatever a driver lacks, and its errno says nothing.
class SilencedStderr {
public:
    SilencedStderr() {
        if (const Descriptor nowhere{open("/dev/null", O_WRONLY | O_CLOEXEC)})
            dup2(nowhere.get(), STDERR_FILENO);
    }
    SilencedStderr(const SilencedStderr&) = delete;
    SilencedStderr& operator=(const SilencedStderr&) = delete;
    ~SilencedStderr() { dup2(saved_.get(), STDERR_FILENO); }

private:
    Descriptor saved_{fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
};

std::uint32_t restart_delay_of(const std::string& interface) {
    std::uint32_t delay = 0;
    return can_get_restart_ms(interface.c_str(), &delay) == 0 ? delay : 0;
}

int state_of(const std::string& interface) {
    int state = CAN_STATE_ERROR_ACTIVE;
    return can_get_state(interface.c_str(), &state) == 0 ? state : CAN_STATE_ERROR_ACTIVE;
}

/// An adapter may be 0.1% off the rate that it was asked for, or not know its own.
bool suits(std::uint32_t found, std::uint32_t wanted) {
    return found == 0 || std::max(found, wanted) - std::min(found, wanted) <= wanted / 1000;
}

/// How the adapter falls short of a bus's CAN FD, if it does. Throws UserError if it has no CAN FD.
std::optional<std::string> fd_mismatch(const std::string& interface, BitRates rates) {
    if (rates.data == 0) return std::nullopt;
    const FdMode mode = fd_mode_of(interface);
    if (!mode.on && !mode.possible) {
        throw UserError{fmt::format(
            "{} has no CAN FD, and its bus has a data bit rate; use an adapter that has",
            interface)};
    }
    if (!mode.on) return "without CAN FD";
    if (suits(mode.data_bitrate, rates.data)) return std::nullopt;
    return fmt::format("with a data bit rate of {} bit/s", mode.data_bitrate);
}

/// An adapter that is up may be on a live bus, which a wrong bit rate would fill with errors.
void join_adapter(const std::string& interface, BitRates rates) {
    if (!is_up(interface)) return set_up_adapter(interface, rates);
    if (const std::optional<std::string> mismatch = fd_mismatch(interface, rates)) {
        throw UserError{fmt::format(
            "{} is up {}, and this bench needs a data bit rate of {}; change the adapter with "
            "`sudo liftbench up` and the same bench and bit rates",
            interface, *mismatch, rates.data)};
    }
    const SilencedStderr hushed;
    if (const std::uint32_t found = bitrate_of(interface); !suits(found, rates.nominal)) {
        throw UserError{
            fmt::format("{} is up at {} bit/s, and this bench needs {}; give its bus that bit "
                        "rate, or change the "
                        "adapter with `sudo liftbench up` and the same bench and bit rates",
                        interface, found, rates.nominal)};
    }
    if (state_of(interface) != CAN_STATE_BUS_OFF) return;
    recover_adapter(interface);
    std::this_thread::sleep_for(
        std::chrono::milliseconds{restart_delay_of(interface) + restart_ms});
    if (state_of(interface) == CAN_STATE_BUS_OFF)
        throw UserError{
            fmt::format("{} is bus-off; check its wiring, and run `sudo liftbench up` with the "
                        "same --bench and --bitrate",
                        interface)};
}

}  // namespace

std::uint32_t bitrate_of(const std::string& interface) {
    can_bittiming timing{};
    return can_get_bittiming(interface.c_str(), &timing) == 0 && timing.bitrate != UINT32_MAX
               ? timing.bitrate
               : 0;
}

bool is_physical(const std::string& port) {
    return is_serial_port(port) || (if_nametoindex(port.c_str()) != 0 &&
                                    !is_of_kind(port, "vcan") && !is_of_kind(port, "vxcan"));
}

void set_up_adapter(const std::string& interface, BitRates rates) {
    const SilencedStderr hushed;
    const char* const name = interface.c_str();
    const auto has_rates = [&] {
        return !fd_mismatch(interface, rates) && suits(bitrate_of(interface), rates.nominal);
    };
    const auto runs = [&] { return is_up(interface) && state_of(interface) != CAN_STATE_BUS_OFF; };
    if (has_rates() && runs()) return;
    if (!is_of_kind(interface, "can")) return start_interface(interface);
    can_do_stop(name);
    if (rates.data > 0) {
        set_fd_rates(interface, rates);
    } else {
        can_set_bitrate(name, rates.nominal);
    }
    can_set_restart_ms(name, restart_ms);
    if (has_rates()) can_do_start(name);
    if (has_rates() && runs()) return;
    const std::string state = is_up(interface) && !has_rates()
                                  ? fmt::format("it runs at {} bit/s", bitrate_of(interface))
                                  : "it is down or bus-off";
    throw UserError{fmt::format(
        "{}: {}, and cannot be started at {} bit/s{}; {}", interface, state, rates.nominal,
        rates.data > 0 ? fmt::format(" with CAN FD at {} bit/s", rates.data) : "",
        geteuid() == 0 ? "choose a bit rate that the adapter has"
                       : "run `sudo liftbench up` with the same bench and bit rates")};
}

std::unique_ptr<FrameDevice> open_link_socket(const std::string& interface, bool fd) {
    auto socket = std::make_unique<CanSocket>(interface);
    if (fd && !fd_mode_of(interface).on) {
        throw UserError{
            fmt::format("{} has the MTU of classic CAN, and its bus has a data bit rate; run `sudo "
                        "liftbench up` "
                        "with the same bench and bit rates",
                        interface)};
    }
    socket->notice_fd();
    if (fd) socket->carry_fd();
    return socket;
}

std::unique_ptr<FrameDevice> open_board_port(const std::string& port, BitRates rates) {
    if (is_serial_port(port)) {
        if (rates.data > 0)
            throw UserError{port +
                            ": SLCAN carries no CAN FD; use an adapter that SocketCAN drives"};
        auto line = std::make_unique<SlcanLine>(port, slcan_baud);
        line->open_channel(rates.nominal);
        return line;
    }
    create_interface(port);
    if (is_physical(port)) join_adapter(port, rates);
    return open_link_socket(port, rates.data > 0);
}

std::string recover_adapter(const std::string& interface) {
    const SilencedStderr hushed;
    const char* const name = interface.c_str();
    if (const std::uint32_t delay = restart_delay_of(interface); delay > 0)
        return fmt::format("it restarts by itself after {} ms", delay);
    // Not every driver can restart, but each begins afresh when its link comes up.
    if (can_do_restart(name) != 0) {
        can_do_stop(name);
        can_do_start(name);
    }
    return is_up(interface) && state_of(interface) != CAN_STATE_BUS_OFF
               ? "the bench has restarted it"
               : "it has no restart-ms, so it stays so until `sudo liftbench up`";
}

std::uint64_t adapter_overruns(const std::string& port) {
    const SilencedStderr hushed;
    rtnl_link_stats64 statistics{};
    return !is_serial_port(port) && can_get_link_stats(port.c_str(), &statistics) == 0
               ? statistics.rx_over_errors
               : 0;
}

std::string describe_adapter(const std::string& port, BitRates rates) {
    if (is_serial_port(port))
        return fmt::format("{} is open as SLCAN at {} bit/s", port, rates.nominal);
    const FdMode mode = fd_mode_of(port);
    const SilencedStderr hushed;
    const std::uint32_t found = bitrate_of(port);
    const std::uint32_t delay = restart_delay_of(port);
    return fmt::format(
        "{} is up at {}{}; after bus-off {}", port,
        found > 0 ? fmt::format("{} bit/s", found) : "a bit rate that its driver does not know",
        mode.on ? fmt::format(", with CAN FD at {} bit/s", mode.data_bitrate) : "",
        delay > 0 ? fmt::format("it restarts in {} ms", delay)
                  : "the bench must restart it, which takes root");
}

std::optional<std::string> adapter_trouble(const std::string& port) {
    const SilencedStderr hushed;
    switch (is_serial_port(port) ? CAN_STATE_ERROR_ACTIVE : state_of(port)) {
    case CAN_STATE_ERROR_WARNING: return "has counted over 95 errors";
    case CAN_STATE_ERROR_PASSIVE: return "is error-passive";
    case CAN_STATE_BUS_OFF: return "is bus-off";
    default: return std::nullopt;
    }
}

}  // namespace liftbench::bench
