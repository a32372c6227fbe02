#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/fd_mode.hpp>

namespace liftbench::bench {

/// What a kind of driver can do. The kernel does not say, so this goes by the driver's name.
struct DriverTraits {
    /// The kernel can restart it after bus-off. Before Linux 6.1.148 and 6.12.41, asking that of
    /// any other driver, at once or by restart-ms, calls a null pointer.
    bool takes_restart_ms = true;
    bool firmware_recovers = false;  ///< from bus-off
    AdapterReports reports;
};

/// The controls of one SocketCAN adapter. A change that is refused, as all are without root, shows
/// only in the settings afterwards.
class CanDriver {
public:
    struct Settings {
        bool up = false;
        /// 0 if it is not set, or was set without the kernel's knowledge, as slcand does.
        std::uint32_t bitrate = 0;
        std::uint32_t restart_ms = 0;
        std::uint32_t modes = 0;  ///< CAN_CTRLMODE_ bits
    };

    /// `name` is the driver's, such as gs_usb.
    CanDriver(std::string interface, std::string_view name);
    CanDriver(const CanDriver&) = delete;
    CanDriver& operator=(const CanDriver&) = delete;
    virtual ~CanDriver() = default;

    const std::string& interface() const { return interface_; }
    const DriverTraits& traits() const { return traits_; }

    virtual Settings settings() const = 0;
    virtual FdMode fd_mode() const = 0;
    virtual AdapterStatus status() const = 0;
    virtual std::uint64_t overruns() const = 0;

    /// Starts or stops the link.
    virtual void set_up(bool up) = 0;

    // These three need the link down.
    virtual void set_rates(BitRates rates) = 0;
    virtual void set_restart_ms(std::uint32_t delay) = 0;
    virtual void clear_modes(std::uint32_t modes) = 0;

    /// As in `Adapter`.
    Duration recovery_time() const;

    /// Takes the link down and up, which suits every driver. Returns whether it runs afresh.
    bool restart();

private:
    std::string interface_;
    DriverTraits traits_;
};

/// The kernel's driver of an interface, which must exist.
std::unique_ptr<CanDriver> driver_of(const std::string& interface);

}  // namespace liftbench::bench
