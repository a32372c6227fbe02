#pragma once

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator::stm32g4 {

/// An SPI with FIFOs and nothing attached. As a master it reads the level of its data pin in every
/// bit, and as a slave it gets no clock. Its pins are MISO and MOSI, on which its own bits do not
/// show. Its DMA requests are to receive and to transmit.
class Spi final : public Peripheral {
public:
    Spi(Chip& chip, std::string name, const Pins& pins);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;

    Time next_event() const override { return clock().time_of(state_.shifted_at); }
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override;

private:
    struct State {
        unsigned to_send = 0;  ///< bytes in each FIFO
        unsigned arrived = 0;
        unsigned write_size = 2;  ///< of the write that comes next
        Ticks shifted_at = no_tick;
    };

    unsigned frame_bits() const;
    unsigned frame_bytes() const { return frame_bits() > 8 ? 2 : 1; }
    unsigned read_size() const;
    bool only_receives() const;
    std::uint32_t status() const;
    void shift_next();

    std::string name_;
    const Pins& pins_;
    State state_;
};

}  // namespace liftbench::emulator::stm32g4
