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

/// An adapter that is up may be on a live bus, which a wrong bit rate would fill with errors.
void join_adapter(const std::string& interface, std::uint32_t bitrate) {
    if (!is_up(interface)) return set_up_adapter(interface, bitrate);
    const SilencedStderr hushed;
    if (const std::uint32_t found = bitrate_of(interface); !suits(found, bitrate)) {
        throw UserError{fmt::format(
            "{} is up at {} bit/s, and this bench needs {}; give `--bitrate {}`, or change the "
            "adapter with `sudo liftbench up` and the same --bench and --bitrate",
            interface, found, bitrate, found)};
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

void set_up_adapter(const std::string& interface, std::uint32_t bitrate) {
    const SilencedStderr hushed;
    const char* const name = interface.c_str();
    const auto right = [&](std::uint32_t found) { return suits(found, bitrate); };
    if (is_up(interface) && right(bitrate_of(interface)) &&
        state_of(interface) != CAN_STATE_BUS_OFF)
        return;
    if (!is_of_kind(interface, "can")) return start_interface(interface);
    can_do_stop(name);
    can_set_bitrate(name, bitrate);
    can_set_restart_ms(name, restart_ms);
    if (right(bitrate_of(interface))) can_do_start(name);
    if (is_up(interface) && right(bitrate_of(interface)) &&
        state_of(interface) != CAN_STATE_BUS_OFF)
        return;
    const std::uint32_t found = bitrate_of(interface);
    const std::string state = is_up(interface) && !right(found)
                                  ? fmt::format("it runs at {} bit/s", found)
                                  : "it is down or bus-off";
    throw UserError{fmt::format(
        "{}: {}, and cannot be started at {} bit/s; {}", interface, state, bitrate,
        geteuid() == 0 ? "choose a bit rate that the adapter has"
                       : "run `sudo liftbench up` with the same --bench and --bitrate")};
}

std::unique_ptr<FrameDevice> open_link_socket(const std::string& interface, bool fd) {
    auto socket = std::make_unique<CanSocket>(interface);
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
    if (is_physical(port)) join_adapter(port, rates.nominal);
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

std::string describe_adapter(const std::string& port, std::uint32_t bitrate) {
    if (is_serial_port(port)) return fmt::format("{} is open as SLCAN at {} bit/s", port, bitrate);
    const SilencedStderr hushed;
    const std::uint32_t found = bitrate_of(port);
    const std::uint32_t delay = restart_delay_of(port);
    return fmt::format(
        "{} is up at {}; after bus-off {}", port,
        found > 0 ? fmt::format("{} bit/s", found) : "a bit rate that its driver does not know",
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
