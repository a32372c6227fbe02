#pragma once

#include <deque>

#include "emulator/peripherals/serial_port.hpp"

namespace liftbench::emulator::stm32g4 {

/// The USART or the LPUART of the STM32G4, asynchronous only.
class Usart final : public SerialPort {
public:
    Usart(Chip& chip, const std::string& name, Pins& pins, SerialLine& line);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override;

    /// Whether it keeps its clock in stop mode.
    bool may_wake() const;

private:
    Format format() const override;
    std::optional<char> take_waiting() override;
    bool keep_arrived(char byte) override;
    void fall_idle() override;

    bool enabled(unsigned direction) const;
    std::size_t capacity() const;
    std::uint32_t status() const;
    void configure(std::uint32_t offset, std::uint32_t value);
    void transmit(char byte);

    bool is_low_power_;
    std::deque<char> to_send_;
    std::deque<char> arrived_;
    Ticks times_out_at_ = no_tick;
};

}  // namespace liftbench::emulator::stm32g4
