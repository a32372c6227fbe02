#pragma once

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator::stm32f1 {

/// An SPI with nothing attached. As a master it reads the level of its data pin in every bit, and
/// as a slave it gets no clock. Its pins are MISO and MOSI, on which its own bits do not show. Its
/// DMA requests are to receive and to transmit.
class Spi final : public Peripheral {
public:
    Spi(Chip& chip, std::string name, const Pins& pins);

    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;

    Time next_event() const override { return clock().time_of(shifted_at_); }
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override;

private:
    bool only_receives() const;
    void write_control(std::uint32_t value);
    void shift_next();

    std::string name_;
    const Pins& pins_;
    Ticks shifted_at_ = no_tick;
    bool clears_overrun_ = false;  // DR has been read, and a read of SR is to follow
};

}  // namespace liftbench::emulator::stm32f1
