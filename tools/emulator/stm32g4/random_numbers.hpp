#pragma once

#include <random>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator::stm32g4 {

/// The RNG. Its numbers are the same in every run, and differ by node.
class RandomNumbers final : public Peripheral {
public:
    RandomNumbers(Chip& chip, std::uint32_t seed) : Peripheral{chip, registers}, numbers_{seed} {}

    bool write(std::uint32_t offset, std::uint32_t value) override {
        if (!keep(offset, value)) return false;
        ready_at_ = has_bit(reg(cr), rngen) && reg(sr) == 0 ? ticks() + ticks_each : no_tick;
        if (ready_at_ != no_tick && clock().hz() == 0)
            chip_.note("the RNG has no kernel clock; check CLK48SEL in RCC_CCIPR");
        return true;
    }

    void was_read(std::uint32_t offset) override {
        if (offset != dr || reg(sr) == 0) return;
        reg(sr) = reg(dr) = 0;
        ready_at_ = has_bit(reg(cr), rngen) ? ticks() + ticks_each : no_tick;
        changed();
    }

    Time reads_same_until(std::uint32_t offset) override { return offset == dr ? at_once : never; }

    void reset() override {
        reset_registers();
        ready_at_ = no_tick;
    }

    Time next_event() const override { return clock().time_of(ready_at_); }

    void advance() override {
        ready_at_ = no_tick;
        reg(sr) = drdy;
        reg(dr) = static_cast<std::uint32_t>(numbers_());
    }

    std::uint32_t interrupts() const override { return has_bit(reg(cr), ie) ? reg(sr) : 0; }

private:
    static constexpr std::uint32_t cr = 0x0, sr = 0x4, dr = 0x8, drdy = 1;
    static constexpr std::array<Register, 3> registers{{{cr, 0x2C}, {sr}, {dr}}};
    static constexpr unsigned rngen = 2, ie = 3;
    static constexpr Ticks ticks_each = 54;

    std::mt19937 numbers_;
    Ticks ready_at_ = no_tick;
};

}  // namespace liftbench::emulator::stm32g4
