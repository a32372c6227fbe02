#include <array>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include <liftbench/can_db/host/error_frame.hpp>

namespace liftbench {
namespace {

using Causes = std::vector<std::string_view>;

struct NamedBits {
    unsigned bits;
    std::string_view name;
};

constexpr unsigned either_warning = CAN_ERR_CRTL_RX_WARNING | CAN_ERR_CRTL_TX_WARNING;
constexpr unsigned either_passive = CAN_ERR_CRTL_RX_PASSIVE | CAN_ERR_CRTL_TX_PASSIVE;

constexpr auto controller_problems = std::to_array<NamedBits>({
    {CAN_ERR_CRTL_RX_OVERFLOW, "receive overflow"},
    {CAN_ERR_CRTL_TX_OVERFLOW, "transmit overflow"},
    {either_warning, "at the warning level"},
    {CAN_ERR_CRTL_RX_WARNING, "at the warning level from receive errors"},
    {CAN_ERR_CRTL_TX_WARNING, "at the warning level from transmit errors"},
    {either_passive, "error-passive"},
    {CAN_ERR_CRTL_RX_PASSIVE, "error-passive from receive errors"},
    {CAN_ERR_CRTL_TX_PASSIVE, "error-passive from transmit errors"},
    {CAN_ERR_CRTL_ACTIVE, "error-active"},
});

constexpr auto protocol_problems = std::to_array<NamedBits>({
    {CAN_ERR_PROT_BIT, "bit error"},
    {CAN_ERR_PROT_FORM, "form error"},
    {CAN_ERR_PROT_STUFF, "stuff error"},
    {CAN_ERR_PROT_BIT0, "cannot send a dominant bit"},
    {CAN_ERR_PROT_BIT1, "cannot send a recessive bit"},
    {CAN_ERR_PROT_OVERLOAD, "overload frame"},
});

constexpr auto transceiver_problems = std::to_array<NamedBits>({
    {CAN_ERR_TRX_CANH_SHORT_TO_GND, "CANH shorted to ground"},
    {CAN_ERR_TRX_CANH_SHORT_TO_VCC, "CANH shorted to the supply"},
    {CAN_ERR_TRX_CANH_SHORT_TO_BAT, "CANH shorted to the battery"},
    {CAN_ERR_TRX_CANH_NO_WIRE, "CANH not connected"},
    {CAN_ERR_TRX_CANL_SHORT_TO_GND, "CANL shorted to ground"},
    {CAN_ERR_TRX_CANL_SHORT_TO_VCC, "CANL shorted to the supply"},
    {CAN_ERR_TRX_CANL_SHORT_TO_BAT, "CANL shorted to the battery"},
    {CAN_ERR_TRX_CANL_NO_WIRE, "CANL not connected"},
    {CAN_ERR_TRX_CANL_SHORT_TO_CANH, "CANL shorted to CANH"},
});

constexpr auto classes_without_details = std::to_array<NamedBits>({
    {CAN_ERR_ACK, "no acknowledgement"},
    {CAN_ERR_BUSOFF, "bus-off"},
    {CAN_ERR_BUSERROR, "bus error"},
    {CAN_ERR_RESTARTED, "controller restarted"},
});

/// Adds the name of each row whose bits are all in `value`, unless an earlier row has taken one of
/// them. Returns whether it added any.
bool add_names(Causes& causes, unsigned value, std::span<const NamedBits> table) {
    const std::size_t before = causes.size();
    for (const auto& [bits, name] : table) {
        if ((value & bits) != bits) continue;
        causes.push_back(name);
        value &= ~bits;
    }
    return causes.size() > before;
}

bool has_class(const Frame& frame, canid_t classes) { return (frame.id.number() & classes) != 0; }

}  // namespace

std::optional<ControllerState> state_in(const Frame& error_frame) {
    if (has_class(error_frame, CAN_ERR_RESTARTED)) return ControllerState::active;
    if (has_class(error_frame, CAN_ERR_BUSOFF)) return ControllerState::bus_off;
    const unsigned problems = has_class(error_frame, CAN_ERR_CRTL) ? error_frame.data[1] : 0;
    if ((problems & either_passive) != 0) return ControllerState::passive;
    if ((problems & either_warning) != 0) return ControllerState::warning;
    if ((problems & CAN_ERR_CRTL_ACTIVE) != 0) return ControllerState::active;
    return std::nullopt;
}

bool reports_new_error(const Frame& error_frame, ControllerState before) {
    const std::optional<ControllerState> state = state_in(error_frame);
    if (state && *state != before) return *state > before;
    canid_t harmless = CAN_ERR_LOSTARB | CAN_ERR_CNT | CAN_ERR_RESTARTED;
    if (state) harmless |= CAN_ERR_CRTL;
    return has_class(error_frame, CAN_ERR_MASK & ~harmless);
}

std::string describe_error_frame(const Frame& error_frame) {
    const Payload& data = error_frame.data;
    Causes causes;
    if (has_class(error_frame, CAN_ERR_TX_TIMEOUT)) causes.emplace_back("transmit time-out");
    if (has_class(error_frame, CAN_ERR_LOSTARB)) causes.emplace_back("lost arbitration");
    if (has_class(error_frame, CAN_ERR_CRTL) && !add_names(causes, data[1], controller_problems))
        causes.emplace_back("controller problem");
    if (has_class(error_frame, CAN_ERR_PROT) && !add_names(causes, data[2], protocol_problems)) {
        causes.emplace_back(data[3] == CAN_ERR_PROT_LOC_CRC_SEQ ? "CRC error"
                                                                : "protocol violation");
    }
    if (has_class(error_frame, CAN_ERR_TRX) && !add_names(causes, data[4], transceiver_problems))
        causes.emplace_back("transceiver problem");
    add_names(causes, error_frame.id.number(), classes_without_details);
    if (causes.empty()) return fmt::format("error class {:#x}", error_frame.id.number());
    return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace liftbench
