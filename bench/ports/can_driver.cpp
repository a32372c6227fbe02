#include <fcntl.h>
#include <linux/ethtool.h>
#include <linux/if_link.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
extern "C" {
#include <libsocketcan.h>
}

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/ports/can_driver.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {
namespace {

/// candleLight waits this long in bus-off.
constexpr Duration firmware_restart_delay = 100ms;

/// A restart and the news of it take no longer than this.
constexpr Duration time_to_restart = 200ms;

DriverTraits traits_of(std::string_view name) {
    // candleLight, the usual firmware behind gs_usb, never sets that protocol's overflow flag.
    if (name == "gs_usb")
        return {.takes_restart_ms = false, .firmware_recovers = true, .reports{.overruns = false}};
    // A driver on a serial line has no device, so the kernel names only the kind of link. slcan
    // throws the adapter's answers away, and never asks for its status.
    if (name.empty() || name == "can" || name == "slcan")
        return {.takes_restart_ms = false, .reports{false, false, false}};
    return {};
}

/// Empty if the kernel does not say.
std::string driver_name_of(const std::string& interface) {
    ethtool_drvinfo info{.cmd = ETHTOOL_GDRVINFO};
    ifreq request{};
    interface.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = reinterpret_cast<char*>(&info);
    const Descriptor any{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    return ioctl(any.get(), SIOCETHTOOL, &request) == 0 ? info.driver : "";
}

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

class NetlinkDriver final : public CanDriver {
public:
    explicit NetlinkDriver(const std::string& interface)
        : CanDriver{interface, driver_name_of(interface)}, is_can_{is_of_kind(interface, "can")} {}

    Settings settings() const override {
        const std::uint32_t bitrate = get(can_get_bittiming).bitrate;
        return {.up = is_up(interface()),
                .bitrate = bitrate == UINT32_MAX ? 0 : bitrate,
                .restart_ms = get(can_get_restart_ms),
                .modes = get(can_get_ctrlmode).flags};
    }

    FdMode fd_mode() const override { return fd_mode_of(interface()); }

    AdapterStatus status() const override {
        const can_berr_counter counts = get(can_get_berr_counter);
        return {state(), counts.txerr, counts.rxerr};
    }

    std::uint64_t overruns() const override { return get(can_get_link_stats).rx_over_errors; }

    void set_up(bool up) override {
        const SilencedStderr hushed;
        if (up) {
            can_do_start(interface().c_str());
        } else {
            change(can_do_stop);
        }
    }

    void set_rates(BitRates rates) override {
        if (rates.data > 0) return set_fd_rates(interface(), rates);
        change(can_set_bitrate, rates.nominal);
    }

    void set_restart_ms(std::uint32_t delay) override { change(can_set_restart_ms, delay); }

    void clear_modes(std::uint32_t modes) override {
        can_ctrlmode wanted{.mask = modes, .flags = 0};
        change(can_set_ctrlmode, &wanted);
    }

private:
    /// Zero for what the driver does not give.
    template <typename Value>
    Value get(int (*getter)(const char*, Value*)) const {
        const SilencedStderr hushed;
        Value value{};
        return is_can_ && getter(interface().c_str(), &value) == 0 ? value : Value{};
    }

    template <typename... Values>
    void change(int (*setter)(const char*, Values...), Values... values) const {
        const SilencedStderr hushed;
        if (is_can_) setter(interface().c_str(), values...);
    }

    ControllerState state() const {
        switch (get(can_get_state)) {
        case CAN_STATE_ERROR_WARNING: return ControllerState::warning;
        case CAN_STATE_ERROR_PASSIVE: return ControllerState::passive;
        case CAN_STATE_BUS_OFF: return ControllerState::bus_off;
        default: return ControllerState::active;
        }
    }

    // libsocketcan would read any other kind's settings as CAN's. Such a link, as slcan is before
    // Linux 6.0, can only be started.
    bool is_can_;
};

}  // namespace

CanDriver::CanDriver(std::string interface, std::string_view name)
    : interface_{std::move(interface)}, traits_{traits_of(name)} {}

Duration CanDriver::recovery_time() const {
    if (traits_.firmware_recovers) return firmware_restart_delay + time_to_restart;
    const std::chrono::milliseconds delay{traits_.takes_restart_ms ? settings().restart_ms : 0};
    return delay > 0ms ? delay + time_to_restart : Duration{0};
}

bool CanDriver::restart() {
    set_up(false);
    if (settings().up) return false;
    set_up(true);
    return settings().up && status().state != ControllerState::bus_off;
}

std::unique_ptr<CanDriver> driver_of(const std::string& interface) {
    return std::make_unique<NetlinkDriver>(interface);
}

}  // namespace liftbench::bench
