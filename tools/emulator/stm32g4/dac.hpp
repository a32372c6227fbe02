#pragma once

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"

namespace liftbench::emulator::stm32g4 {

/// A DAC that settles at once, and whose reference is the supply. Each of its two channels has a
/// pin and a DMA request. Its own wave generators are not modelled.
class Dac final : public Peripheral, private Triggers::Listener {
public:
    Dac(Chip& chip, unsigned number, Pins& pins, Triggers& triggers);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override { return requests_; }
    void dma_served(unsigned request) override;

private:
    /// A channel's half of a register that both share.
    std::uint32_t half_of(std::uint32_t offset, unsigned channel) const {
        return reg(offset) >> 16 * channel & 0xFFFF;
    }
    void trigger_changed(unsigned input, bool high) override;
    void hold(std::uint32_t offset, std::uint32_t value);
    void follow(unsigned channel);

    unsigned number_;
    Pins& pins_;
    Triggers& triggers_;
    std::array<std::uint32_t, 2> held_{};
    std::uint32_t requests_ = 0;
};

}  // namespace liftbench::emulator::stm32g4
