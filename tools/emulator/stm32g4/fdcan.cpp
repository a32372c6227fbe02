#include "emulator/stm32g4/fdcan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "emulator/stm32g4/fdcan_registers.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

using namespace fdcan;

constexpr std::array<Register, 35> fdcan_registers{{
    {0x00, 0, 0x32141218},
    {0x04, 0, 0x87654321},
    {dbtp, 0x9F1FFF, 0xA33},
    {test, 0x70},
    {rwd, 0xFF},
    {cccr, 0xF3F7, 1},
    {nbtp, 0xFFFFFF7F, 0x6000A03},
    {tscc, 0xF0003},
    {tscv},
    {tocc, 0xFFFF0007, 0xFFFF0000},
    {0x2C, 0, 0xFFFF},
    {ecr},
    {psr, 0, 0x707},
    {tdcr, 0x7F7F},
    {ir},
    {ie, 0xFFFFFF},
    {ils, 0x7F},
    {ile, 3},
    {rxgfc, 0xF1F033F},
    {xidam, 0x1FFFFFFF, 0x1FFFFFFF},
    {hpms},
    {rxf0s},
    {rxf0a, 7},
    {rxf1s},
    {rxf1a, 7},
    {txbc, 0x1000000},
    {txfqs},
    {txbrp},
    {txbar},
    {txbcr},
    {txbto},
    {txbcf},
    {txbtie, 7},
    {txbcie, 7},
    {txefs},
}};

/// These can be written only while INIT and CCE are set.
constexpr std::array<std::pair<std::uint32_t, const char*>, 10> protected_registers{{
    {dbtp, "DBTP"},
    {rwd, "RWD"},
    {nbtp, "NBTP"},
    {tscc, "TSCC"},
    {tocc, "TOCC"},
    {tdcr, "TDCR"},
    {rxgfc, "RXGFC"},
    {xidam, "XIDAM"},
    {txbc, "TXBC"},
    {ckdiv, "CKDIV"},
}};

/// The flags of IR that each bit of ILS sends to the second line.
constexpr std::array<std::uint32_t, 7> flag_groups{0x7,    0x38,    0x1C0,   0x1E00,
                                                   0xE000, 0x30000, 0xFC0000};

constexpr std::uint32_t no_change_codes = 0x707, last_frame_flags = 0x7800;
constexpr Ticks stamp_range = 0x10000;

}  // namespace

FdCan::FdCan(Chip& chip, unsigned index, FdCanShared& shared, Pins& pins, const CanBus& bus)
    : Peripheral{chip, fdcan_registers},
      shared_{shared},
      part_{index * MessageRam::part_size},
      pins_{pins},
      transceiver_{chip, pins, fmt::format("FDCAN{}", index + 1), bus} {
    add_register({txefa, 3});
    add_register({ckdiv, index == 0 ? 0xFU : 0});
}

void FdCan::reset() {
    reset_registers();
    shared_.divider = 1;
    queues_ = {};
    joins_at_ = joined_at_ = review_at_ = never;
    stamp_wraps_at_ = no_tick;
    transceiver_.clear_trouble();
}

bool FdCan::control_has(unsigned bit) const { return has_bit(reg(cccr), bit); }

std::optional<std::uint32_t> FdCan::peek(std::uint32_t offset) {
    constexpr std::uint32_t recessive = 0x80, idle = 0x8;
    switch (offset) {
    case cccr: return reg(cccr) | as_bit(control_has(csr), csa);
    case test: return reg(test) | (control_has(test_mode) ? recessive : 0);
    case tscv: return time_stamp();
    case psr: return reg(psr) | (joined_at_ != never ? idle : 0);
    case rxf0s: return status_of(queues_.received[0], rf0n);
    case rxf1s: return status_of(queues_.received[1], rf1n);
    case txefs: return status_of(queues_.events, tefn);
    case txfqs: return transmit_status();
    default: return Peripheral::peek(offset);
    }
}

void FdCan::was_read(std::uint32_t offset) {
    if (offset == psr) reg(psr) = (reg(psr) | no_change_codes) & ~last_frame_flags;
}

Time FdCan::reads_same_until(std::uint32_t offset) {
    if (offset == tscv && stamp_wraps_at_ != no_tick) return at_once;
    const bool acts =
        offset == psr && (reg(psr) & (no_change_codes | last_frame_flags)) != no_change_codes;
    return acts ? at_once : never;
}

Time FdCan::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset == ir) return (reg(ir) & value) == 0 ? never : at_once;
    return offset >= ie && offset <= ile ? never_if_held(offset, value) : at_once;
}

bool FdCan::write(std::uint32_t offset, std::uint32_t value) {
    constexpr std::uint32_t drives_tx_pin = 0x60, stamps_from_timer = 2;
    if (!has_register(offset)) return false;
    switch (offset) {
    case cccr: write_control(value); break;
    case test: keep(test, control_has(test_mode) ? value : 0); break;
    case tscv: restart_stamps(); break;
    case ir: reg(ir) &= ~value; break;
    case txbar: request(value); break;
    case txbcr:
        if (!control_has(cce)) reg(txbcr) |= value & 7;
        if (joined_at_ == never || loops_back()) cancel_what_can_be();
        break;
    default: write_protected(offset, value); break;
    }
    if (offset == rxf0a || offset == rxf1a)
        acknowledge(queues_.received[offset == rxf0a ? 0 : 1], reg(offset));
    if (offset == txefa) acknowledge(queues_.events, reg(offset));
    return (reg(test) & drives_tx_pin) == 0 && !has_bit(reg(tocc), 0) &&
           (reg(tscc) & 3) != stamps_from_timer;
}

void FdCan::write_protected(std::uint32_t offset, std::uint32_t value) {
    const auto* const found = std::ranges::find(protected_registers, offset,
                                                &std::pair<std::uint32_t, const char*>::first);
    if (found != protected_registers.end() && !control_has(cce)) {
        if (never_if_held(offset, value) == never) return;
        return chip_.note(
            fmt::format("{}_{} ignores a write until INIT and then CCE are set in CCCR",
                        transceiver_.name(), found->second));
    }
    keep(offset, value);
    if (offset == ckdiv && part_ == 0) shared_.divider = std::max(2 * reg(ckdiv), 1U);
    if (offset == tscc || offset == nbtp) restart_stamps();
}

// CCE follows INIT. Three modes can be left at any time, but entered only while CCE is set.
void FdCan::write_control(std::uint32_t value) {
    constexpr std::uint32_t free_bits = 1U << init | 1U << cce | 1U << csr;
    constexpr std::uint32_t modes = 1U << restricted | 1U << mon | 1U << test_mode;
    const std::uint32_t before = reg(cccr);
    const bool sets_cce_too = has_bit(value, cce) && has_bit(value, init) && has_bit(before, init);
    keep(cccr, value | as_bit(has_bit(value, csr), init));
    std::uint32_t& control = reg(cccr);
    const std::uint32_t refused =
        has_bit(before, cce) ? 0 : (before ^ control) & ~free_bits & ~(before & modes);
    control ^= refused;
    if ((refused & value) != 0) {
        chip_.note(
            fmt::format("{}_CCCR keeps its modes until INIT and then CCE are set, each by a "
                        "write of its own",
                        transceiver_.name()));
    }
    if (!sets_cce_too) control &= ~(1U << cce);
    if (!control_has(test_mode)) reg(test) = 0;
    if (has_bit(control & ~before, cce)) {
        queues_ = {};
        for (const std::uint32_t offset : {hpms, txbrp, txbcr, txbto, txbcf}) reg(offset) = 0;
    }
    if (control_has(init)) {
        joins_at_ = joined_at_ = never;
    } else if (has_bit(before, init)) {
        begin_to_join();
    }
}

std::uint32_t FdCan::status_of(const Fifo& fifo, unsigned first_flag) const {
    return fifo.level | fifo.get << 8 | fifo.put() << 16 | as_bit(fifo.level == depth, 24) |
           as_bit(has_bit(reg(ir), first_flag + 2), 25);
}

// The element named is the last that was read.
void FdCan::acknowledge(Fifo& fifo, std::uint32_t index) {
    const unsigned count = (index % depth + depth - fifo.get) % depth + 1;
    if (count > fifo.level) return;
    for (unsigned i = 0; i < count; ++i) fifo.drop_oldest();
}

/// The place for a new element, or nothing if that is lost.
std::optional<unsigned> FdCan::add_to(Fifo& fifo, unsigned first_flag) {
    changed();
    if (fifo.level == depth) {
        reg(ir) |= 1U << (first_flag + 2);
        return std::nullopt;
    }
    const unsigned place = fifo.put();
    reg(ir) |= 1U << first_flag | as_bit(++fifo.level == depth, first_flag + 1);
    return place;
}

Ticks FdCan::ticks_in_a_stamp() const {
    return Ticks{shared_.divider} * BitTiming::nominal(reg(nbtp)).ticks() * ((reg(tscc) >> 16) + 1);
}

std::uint32_t FdCan::time_stamp() const {
    if (stamp_wraps_at_ == no_tick) return 0;
    return static_cast<std::uint32_t>((ticks() - stamps_from_) / ticks_in_a_stamp() % stamp_range);
}

void FdCan::restart_stamps() {
    stamps_from_ = ticks();
    stamp_wraps_at_ =
        (reg(tscc) & 3) == 1 ? stamps_from_ + stamp_range * ticks_in_a_stamp() : no_tick;
}

Time FdCan::next_event() const {
    return std::min(
        {joins_at_, review_at_, queues_.looped_back_at, clock().time_of(stamp_wraps_at_)});
}

void FdCan::advance() {
    if (stamp_wraps_at_ <= ticks()) {
        reg(ir) |= 1U << tsw;
        restart_stamps();
    }
    if (joins_at_ <= chip_.now()) join();
    if (review_at_ <= chip_.now()) review();
    if (queues_.looped_back_at <= chip_.now()) finish_loop_back();
    loop_back_next();
}

std::uint32_t FdCan::interrupts() const {
    const std::uint32_t raised = reg(ir) & reg(ie);
    std::uint32_t lines = 0;
    for (unsigned group = 0; group < flag_groups.size() && raised != 0; ++group)
        lines |= as_bit((raised & flag_groups[group]) != 0, has_bit(reg(ils), group) ? 1 : 0);
    return lines & reg(ile);
}

}  // namespace liftbench::emulator::stm32g4
