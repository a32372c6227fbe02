#include "emulator/stm32g4/spi.hpp"

#include <algorithm>
#include <utility>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace spi {
constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, sr = 0x08, dr = 0x0C, i2scfgr = 0x1C;
constexpr std::array<Register, 9> registers{{{cr1, 0xFFFF},
                                             {cr2, 0x7FFF, 0x700},
                                             {sr},
                                             {dr},
                                             {0x10, 0xFFFF, 7},
                                             {0x14},
                                             {0x18},
                                             {i2scfgr, 0xFBF},
                                             {0x20, 0x3FF, 2}}};
constexpr unsigned mstr = 2, spe = 6, ssi = 8, ssm = 9, rxonly = 10, crcen = 13, bidioe = 14;
constexpr unsigned bidimode = 15, errie = 5, frxth = 12, i2smod = 11;
constexpr unsigned rxne = 0, txe = 1, modf = 5, ovr = 6, bsy = 7;
constexpr unsigned miso = 0, mosi = 1, fifo_size = 4;
}  // namespace spi

}  // namespace

Spi::Spi(Chip& chip, std::string name, const Pins& pins)
    : Peripheral{chip, spi::registers}, name_{std::move(name)}, pins_{pins} {}

void Spi::reset() {
    reset_registers();
    state_ = {};
}

unsigned Spi::frame_bits() const { return std::max(reg(spi::cr2) >> 8 & 0xF, 3U) + 1; }

// The manual demands that a read be as wide as the threshold says.
unsigned Spi::read_size() const { return has_bit(reg(spi::cr2), spi::frxth) ? 1 : 2; }

std::uint32_t Spi::status() const {
    return reg(spi::sr) | as_bit(state_.arrived >= read_size(), spi::rxne) |
           as_bit(state_.to_send <= spi::fifo_size / 2, spi::txe) |
           as_bit(state_.shifted_at != no_tick, spi::bsy) | std::min(state_.arrived, 3U) << 9 |
           std::min(state_.to_send, 3U) << 11;
}

std::optional<std::uint32_t> Spi::peek(std::uint32_t offset) {
    return offset == spi::sr ? status() : Peripheral::peek(offset);
}

void Spi::was_read(std::uint32_t offset) {
    if (offset == spi::dr) state_.arrived -= std::min(state_.arrived, read_size());
    if (offset == spi::sr && state_.arrived < spi::fifo_size) reg(spi::sr) &= ~(1U << spi::ovr);
    changed();
}

Time Spi::reads_same_until(std::uint32_t offset) {
    const bool acts = offset == spi::dr ? state_.arrived > 0 : has_bit(reg(spi::sr), spi::ovr);
    return acts ? at_once : never;
}

std::uint32_t Spi::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    state_.write_size = size;
    return Peripheral::widen(byte_offset, size, value);
}

bool Spi::write(std::uint32_t offset, std::uint32_t value) {
    const unsigned size = std::exchange(state_.write_size, 2);
    if (!keep(offset, value)) return false;
    if (offset == spi::dr) state_.to_send = std::min(state_.to_send + size, spi::fifo_size);
    if (offset == spi::cr1) {
        const bool is_deselected = has_bit(value, spi::spe) && has_bit(value, spi::mstr) &&
                                   has_bit(value, spi::ssm) && !has_bit(value, spi::ssi);
        reg(spi::sr) = (reg(spi::sr) & ~(1U << spi::modf)) | as_bit(is_deselected, spi::modf);
        if (is_deselected) {
            reg(spi::cr1) &= ~(1U << spi::spe | 1U << spi::mstr);
            chip_.note(name_ + " stops with a mode fault: a master with SSM needs SSI too");
        }
    }
    shift_next();
    return !has_bit(reg(spi::cr1), spi::crcen) && !has_bit(reg(spi::i2scfgr), spi::i2smod);
}

bool Spi::only_receives() const {
    const std::uint32_t control = reg(spi::cr1);
    return has_bit(control, spi::bidimode) ? !has_bit(control, spi::bidioe)
                                           : has_bit(control, spi::rxonly);
}

void Spi::shift_next() {
    const std::uint32_t control = reg(spi::cr1);
    if (state_.shifted_at != no_tick || !has_bit(control, spi::spe) || !has_bit(control, spi::mstr))
        return;
    if (state_.to_send < frame_bytes() && !only_receives()) return;
    state_.to_send -= std::min(state_.to_send, frame_bytes());
    state_.shifted_at = ticks() + (Ticks{2} * frame_bits() << (control >> 3 & 7));
}

void Spi::advance() {
    const bool one_wire = has_bit(reg(spi::cr1), spi::bidimode);
    state_.shifted_at = no_tick;
    if (!one_wire || only_receives()) {
        reg(spi::sr) |= as_bit(state_.arrived + frame_bytes() > spi::fifo_size, spi::ovr);
        state_.arrived = std::min(state_.arrived + frame_bytes(), spi::fifo_size);
        const std::uint32_t ones =
            ((1U << frame_bits()) - 1) * (frame_bytes() < read_size() ? 0x101 : 1);
        reg(spi::dr) = pins_.high(pin(one_wire ? spi::mosi : spi::miso)) ? ones : 0;
    }
    shift_next();
}

// RXNEIE and TXEIE lie 6 bits above their flags, and the DMA enable bits where the flags do.
std::uint32_t Spi::interrupts() const {
    return as_bit((status() & reg(spi::cr2) >> 6 & 3) != 0 ||
                      (reg(spi::sr) != 0 && has_bit(reg(spi::cr2), spi::errie)),
                  0);
}

std::uint32_t Spi::dma_requests() const { return status() & reg(spi::cr2) & 3; }

}  // namespace liftbench::emulator::stm32g4
