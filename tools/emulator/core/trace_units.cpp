#include "emulator/core/trace_units.hpp"

#include <utility>

namespace liftbench::emulator {
namespace {

constexpr std::uint32_t lock_access = 0xFB0, lock_status = 0xFB4;

namespace dwt {
constexpr std::uint32_t ctrl = 0x0, cyccnt = 0x4;
constexpr std::array<Register, 4> registers{
    {{ctrl, 0x007F1FFF, 0x40000000}, {cyccnt, 0xFFFFFFFF}, {lock_access}, {lock_status}}};
}  // namespace dwt

namespace itm {
constexpr std::uint32_t after_ports = 0x80, ter = 0xE00, tpr = 0xE40, tcr = 0xE80;
constexpr std::array<Register, 5> registers{
    {{ter, 0xFFFFFFFF, 1}, {tpr, 0xF}, {tcr, 0x007F031F, 1}, {lock_access}, {lock_status}}};
}  // namespace itm

}  // namespace

CycleCounter::CycleCounter(Chip& chip, SystemControl& system)
    : Peripheral{chip, dwt::registers}, system_{system} {
    system.set_trace_unit(*this);
}

bool CycleCounter::counts() const { return has_bit(reg(dwt::ctrl), 0) && system_.trace_enabled(); }

void CycleCounter::advance() {
    const Ticks before = std::exchange(counted_until_, ticks());
    if (counts()) reg(dwt::cyccnt) += static_cast<std::uint32_t>(counted_until_ - before);
}

std::optional<std::uint32_t> CycleCounter::peek(std::uint32_t offset) {
    advance();
    return Peripheral::peek(offset);
}

void CycleCounter::was_read(std::uint32_t offset) {
    if (offset == dwt::cyccnt && has_bit(reg(dwt::ctrl), 0) && !counts())
        chip_.note("DWT_CYCCNT stands still without TRCENA in DEMCR, which a debugger would set");
}

bool CycleCounter::write(std::uint32_t offset, std::uint32_t value) {
    advance();
    return keep(offset, value);
}

Time CycleCounter::reads_same_until(std::uint32_t offset) {
    return offset == dwt::cyccnt && counts() ? at_once : never;
}

TraceOutput::TraceOutput(Chip& chip) : Peripheral{chip, itm::registers} {}

void TraceOutput::reset() {
    reset_registers();
    lines_ = {};
}

// A port always has room.
std::optional<std::uint32_t> TraceOutput::peek(std::uint32_t offset) {
    return offset < itm::after_ports ? 1 : Peripheral::peek(offset);
}

bool TraceOutput::write(std::uint32_t offset, std::uint32_t value) {
    if (offset >= itm::after_ports) return keep(offset, value);
    if (offset != 0 || !has_bit(reg(itm::ter) & reg(itm::tcr), 0)) return true;
    for (; value != 0; value >>= 8) {
        if (const auto line = lines_.feed(static_cast<char>(value))) chip_.print(*line);
    }
    return true;
}

}  // namespace liftbench::emulator
