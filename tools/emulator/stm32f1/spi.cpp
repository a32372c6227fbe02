#include "emulator/stm32f1/spi.hpp"

#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace spi {
constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, sr = 0x08, dr = 0x0C, i2scfgr = 0x1C;
constexpr std::array<Register, 9> registers{{{cr1, 0xFFFF},
                                             {cr2, 0xE7},
                                             {sr, 0, 2},
                                             {dr},
                                             {0x10, 0xFFFF, 7},
                                             {0x14},
                                             {0x18},
                                             {i2scfgr, 0xFBF},
                                             {0x20, 0x3FF, 2}}};
constexpr std::uint32_t mstr = 0x04, spe = 0x40, ssi = 0x100, ssm = 0x200, rxonly = 0x400;
constexpr std::uint32_t dff = 0x800, crcen = 0x2000, bidioe = 0x4000, bidimode = 0x8000;
constexpr std::uint32_t rxne = 0x01, txe = 0x02, modf = 0x20, ovr = 0x40, bsy = 0x80;
constexpr unsigned errie = 5, rxneie = 6, txeie = 7, i2smod = 11;
constexpr unsigned miso = 0, mosi = 1;
}  // namespace spi

}  // namespace

Spi::Spi(Chip& chip, std::string name, const Pins& pins)
    : Peripheral{chip, spi::registers}, name_{std::move(name)}, pins_{pins} {}

void Spi::reset() {
    reset_registers();
    shifted_at_ = no_tick;
    clears_overrun_ = false;
}

void Spi::was_read(std::uint32_t offset) {
    if (offset == spi::dr) {
        reg(spi::sr) &= ~spi::rxne;
        clears_overrun_ = (reg(spi::sr) & spi::ovr) != 0;
    } else if (offset == spi::sr && std::exchange(clears_overrun_, false)) {
        reg(spi::sr) &= ~spi::ovr;
    }
    changed();
}

Time Spi::reads_same_until(std::uint32_t offset) {
    const bool acts = offset == spi::dr ? (reg(spi::sr) & (spi::rxne | spi::ovr)) != 0
                                        : offset == spi::sr && clears_overrun_;
    return acts ? at_once : never;
}

bool Spi::write(std::uint32_t offset, std::uint32_t value) {
    if (!keep(offset, value)) return false;
    if (offset == spi::cr1) write_control(value);
    if (offset == spi::dr) reg(spi::sr) &= ~spi::txe;
    shift_next();
    return (reg(spi::cr1) & spi::crcen) == 0 && !has_bit(reg(spi::i2scfgr), spi::i2smod);
}

void Spi::write_control(std::uint32_t value) {
    reg(spi::sr) &= ~spi::modf;
    constexpr std::uint32_t selected_master = spi::spe | spi::mstr | spi::ssm;
    if ((value & (selected_master | spi::ssi)) != selected_master) return;
    reg(spi::sr) |= spi::modf;
    reg(spi::cr1) &= ~(spi::spe | spi::mstr);
    chip_.note(fmt::format("{} stops with a mode fault: a master with SSM needs SSI too", name_));
}

bool Spi::only_receives() const {
    const std::uint32_t control = reg(spi::cr1);
    return (control & spi::bidimode) != 0 ? (control & spi::bidioe) == 0
                                          : (control & spi::rxonly) != 0;
}

void Spi::shift_next() {
    const std::uint32_t control = reg(spi::cr1);
    if (shifted_at_ != no_tick || (~control & (spi::spe | spi::mstr)) != 0) return;
    if ((reg(spi::sr) & spi::txe) != 0 && !only_receives()) return;
    reg(spi::sr) |= spi::txe | spi::bsy;
    shifted_at_ = ticks() + (Ticks{(control & spi::dff) != 0 ? 32 : 16} << (control >> 3 & 7));
}

void Spi::advance() {
    const std::uint32_t control = reg(spi::cr1);
    const bool one_wire = (control & spi::bidimode) != 0;
    shifted_at_ = no_tick;
    reg(spi::sr) &= ~spi::bsy;
    if (!one_wire || only_receives()) {
        if ((reg(spi::sr) & spi::rxne) != 0) reg(spi::sr) |= spi::ovr;
        reg(spi::sr) |= spi::rxne;
        const std::uint32_t ones = (control & spi::dff) != 0 ? 0xFFFF : 0xFF;
        reg(spi::dr) = pins_.high(pin(one_wire ? spi::mosi : spi::miso)) ? ones : 0;
    }
    shift_next();
}

std::uint32_t Spi::interrupts() const {
    const auto raises = [this](std::uint32_t flags, unsigned enable) {
        return (reg(spi::sr) & flags) != 0 && has_bit(reg(spi::cr2), enable);
    };
    return as_bit(raises(spi::rxne, spi::rxneie) || raises(spi::txe, spi::txeie) ||
                      raises(spi::modf | spi::ovr, spi::errie),
                  0);
}

// RXNE and TXE lie in SR where their DMA enable bits do in CR2.
std::uint32_t Spi::dma_requests() const { return reg(spi::sr) & reg(spi::cr2) & 3; }

}  // namespace liftbench::emulator::stm32f1
