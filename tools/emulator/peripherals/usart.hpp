#pragma once

#include <liftbench/can_db/core/slcan.hpp>

#include "emulator/chip/pins.hpp"
#include "emulator/chip/serial_line.hpp"

namespace liftbench::emulator {

/// The USART of the STM32F1, asynchronous only. Its pins are TX and RX, and its DMA requests are to
/// receive and to transmit.
class Usart final : public Peripheral {
public:
    Usart(Chip& chip, std::string name, Pins& pins, SerialLine& line);

    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override;

private:
    struct State {
        std::uint32_t seen = 0;  ///< the flags that a read of SR has shown, for one of DR to clear
        char waiting = 0;
        char shifting = 0;
        Ticks shifted_at = no_tick;
        Ticks idle_at = no_tick;
        Pin driven;
    };

    void rewired() override;
    bool enabled(std::uint32_t direction) const;
    Ticks byte_ticks() const;
    double baud() const;
    std::optional<std::string> pin_trouble(bool output) const;
    std::optional<std::string> line_trouble(bool output) const;
    void transmit(char byte);
    void deliver(char byte);
    void arrive(char byte);

    std::string name_;
    Pins& pins_;
    SerialLine& line_;
    State state_;
    LineSplitter<4096> text_;
};

}  // namespace liftbench::emulator
