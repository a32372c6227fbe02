#include <charconv>

#include <fmt/format.h>
#include <linux/can.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/os/ip_command.hpp>
#include <liftbench/bench/ports/fd_mode.hpp>

namespace liftbench::bench {
namespace {

/// The number after the first `word` in the text, or 0.
std::uint32_t number_after(std::string_view word, std::string_view text) {
    std::uint32_t number = 0;
    if (const std::size_t place = text.find(word); place != std::string_view::npos) {
        text.remove_prefix(place + word.size());
        std::from_chars(text.begin(), text.end(), number);
    }
    return number;
}

}  // namespace

// For an FD controller, ip prints its limits from "dtseg1" on, or else its fixed rates after
// "dbitrate" (iproute2, ip/iplink_can.c).
FdMode fd_mode_of(const std::string& interface) {
    const std::string text = run_ip({"ip", "-details", "link", "show", "dev", interface}).output;
    const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    return {.on = number_after(" mtu ", text) >= CANFD_MTU,
            .possible = has(" dtseg1 ") || has(" dbitrate "),
            .data_bitrate = number_after(" dbitrate ", text)};
}

// The kernel takes the two rates and the mode only in one request.
void set_fd_rates(const std::string& interface, BitRates rates) {
    run_ip({"ip", "link", "set", "dev", interface, "type", "can", "bitrate",
            std::to_string(rates.nominal), "dbitrate", std::to_string(rates.data), "fd", "on"});
}

// The MTU of a link that is up cannot change.
void make_room_for_fd(const std::string& interface) {
    if (fd_mode_of(interface).on) return;
    run_ip({"ip", "link", "set", "dev", interface, "down"});
    const IpOutcome outcome =
        run_ip({"ip", "link", "set", "dev", interface, "mtu", std::to_string(CANFD_MTU)});
    if (!outcome.succeeded) {
        throw UserError{fmt::format("cannot give {} the MTU of CAN FD ({}); that takes root",
                                    interface, outcome.output)};
    }
    start_interface(interface);
}

}  // namespace liftbench::bench
