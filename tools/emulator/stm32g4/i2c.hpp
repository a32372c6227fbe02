#pragma once

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator::stm32g4 {

/// The I²C of the STM32G4 on an idle bus with nothing attached. No address is acknowledged, and a
/// stop follows by itself.
class I2c final : public Peripheral {
public:
    explicit I2c(Chip& chip) : Peripheral{chip, registers} {}

    bool write(std::uint32_t offset, std::uint32_t value) override {
        if (!keep(offset, value)) return false;
        if (offset == icr) reg(isr) &= ~(value & (nackf | stopf));
        if (!has_bit(reg(cr1), pe)) {
            reg(isr) = txe;
            reg(cr2) &= ~start;
            refused_at_ = no_tick;
        } else if ((reg(cr2) & start) != 0 && refused_at_ == no_tick) {
            const std::uint32_t timing = reg(timingr);
            const Ticks bit =
                Ticks{(timing >> 28) + 1} * ((timing & 0xFF) + (timing >> 8 & 0xFF) + 2);
            reg(isr) |= busy;
            refused_at_ = ticks() + bits_to_refusal * bit;
        }
        return true;
    }

    void reset() override {
        reset_registers();
        refused_at_ = no_tick;
    }

    Time next_event() const override { return clock().time_of(refused_at_); }

    void advance() override {
        refused_at_ = no_tick;
        reg(cr2) &= ~start;
        reg(isr) = txe | nackf | stopf;
    }

    // NACKIE and STOPIE lie in CR1 where their flags do in ISR.
    std::uint32_t interrupts() const override {
        return as_bit((reg(isr) & reg(cr1) & (nackf | stopf)) != 0, 0);
    }

private:
    static constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, timingr = 0x10, isr = 0x18, icr = 0x1C;
    static constexpr std::uint32_t start = 0x2000, txe = 1, nackf = 0x10, stopf = 0x20,
                                   busy = 0x8000;
    static constexpr std::array<Register, 11> registers{{{cr1, 0xFFDFFF},
                                                         {cr2, 0x3FF3FFF},
                                                         {0x08, 0x87FF},
                                                         {0x0C, 0x87FE},
                                                         {timingr, 0xF0FFFFFF},
                                                         {0x14, 0x8FFF9FFF},
                                                         {isr, 0, txe},
                                                         {icr},
                                                         {0x20},
                                                         {0x24},
                                                         {0x28, 0xFF}}};
    static constexpr unsigned pe = 0;
    static constexpr Ticks bits_to_refusal = 11;

    Ticks refused_at_ = no_tick;
};

}  // namespace liftbench::emulator::stm32g4
