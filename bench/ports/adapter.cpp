#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <net/if.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/adapter_setup.hpp>
#include <liftbench/bench/ports/kernel_adapter.hpp>
#include <liftbench/bench/ports/slcan_adapter.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::bench {

std::optional<std::string> AdapterReports::gaps() const {
    std::vector<std::string_view> missing;
    if (!full_queue) missing.emplace_back("a full transmit queue");
    if (!overruns) missing.emplace_back("receive overruns");
    if (!bus_errors) missing.emplace_back("bus errors");
    if (missing.empty()) return std::nullopt;
    const std::string_view last = missing.back();
    missing.pop_back();
    return fmt::format("does not report {}{}{}", fmt::join(missing, ", "),
                       missing.empty() ? "" : " or ", last);
}

std::optional<std::string> AdapterStatus::trouble() const {
    switch (state) {
    case ControllerState::active: break;
    case ControllerState::warning: return "has counted over 95 errors";
    case ControllerState::passive: return "is error-passive";
    case ControllerState::bus_off: return "is bus-off";
    }
    return std::nullopt;
}

bool is_physical(const std::string& port) {
    return is_serial_port(port) || (if_nametoindex(port.c_str()) != 0 &&
                                    !is_of_kind(port, "vcan") && !is_of_kind(port, "vxcan"));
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

std::unique_ptr<Adapter> open_adapter(const std::string& port, BitRates rates) {
    if (is_serial_port(port)) {
        if (rates.data > 0)
            throw UserError{port +
                            ": SLCAN carries no CAN FD; use an adapter that SocketCAN drives"};
        auto adapter = std::make_unique<SlcanAdapter>(port);
        adapter->open_channel(rates.nominal);
        return adapter;
    }
    std::unique_ptr<CanDriver> driver = driver_of(port);
    join_adapter(*driver, rates);
    return std::make_unique<KernelAdapter>(std::move(driver),
                                           open_link_socket(port, rates.data > 0));
}

std::string describe_adapter(const std::string& port, BitRates rates) {
    return is_serial_port(port)
               ? fmt::format("{} is open as SLCAN at {} bit/s", port, rates.nominal)
               : describe_settings(*driver_of(port));
}

}  // namespace liftbench::bench
