#pragma once

#include <deque>

#include "clock_tree.hpp"
#include "pins.hpp"

namespace liftbench::emulator {

/// The far end of a board's serial port, 8N1.
struct SerialLine {
    int usart = 2;
    std::uint32_t baud = 0;
    std::string from_board;

    /// Queues bytes, which then arrive one after the other.
    void send(std::string_view bytes, Time now);

    struct Arrival {
        Time time;
        char byte;
    };
    std::deque<Arrival> to_board;
};

class Usart final : public Peripheral {
public:
    Usart(Chip& chip, const ClockTree& clocks, const Pins& pins, int number, SerialLine& line)
        : chip_{chip}, clocks_{clocks}, pins_{pins}, number_{number}, line_{line} {}

    std::optional<std::uint32_t> read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() { state_ = {}; }

    Time next_event() const;
    void advance();
    bool interrupts() const;

private:
    struct State {
        std::uint32_t sr = 0xC0;
        std::uint32_t seen = 0;  ///< the value of SR when it was last read
        std::uint32_t brr = 0;
        std::uint32_t cr1 = 0;
        std::uint32_t cr2 = 0;
        std::uint32_t cr3 = 0;
        char received = 0;
        char waiting = 0;
        char shifting = 0;
        Time shifted_at = never;
        Time idle_at = never;
    };

    bool connected() const { return line_.usart == number_; }
    std::uint32_t clock_hz() const { return number_ == 1 ? clocks_.apb2_hz() : clocks_.apb1_hz(); }
    Duration byte_time() const;
    bool understood(Pin pin, bool output);
    void transmit(char byte);
    void arrive(char byte);

    Chip& chip_;
    const ClockTree& clocks_;
    const Pins& pins_;
    int number_;
    SerialLine& line_;
    State state_;
};

}  // namespace liftbench::emulator
