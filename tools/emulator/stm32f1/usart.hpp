#pragma once

#include "emulator/peripherals/serial_port.hpp"

namespace liftbench::emulator::stm32f1 {

/// The USART of the STM32F1, asynchronous only.
class Usart final : public SerialPort {
public:
    Usart(Chip& chip, std::string name, Pins& pins, SerialLine& line);

    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override;

private:
    Format format() const override;
    std::optional<char> take_waiting() override;
    bool keep_arrived(char byte) override;
    void fall_idle() override;

    bool enabled(std::uint32_t direction) const;
    void transmit(char byte);

    std::uint32_t seen_ = 0;  // the flags that a read of SR has shown, for one of DR to clear
    char waiting_ = 0;
};

}  // namespace liftbench::emulator::stm32f1
