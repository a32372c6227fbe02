#pragma once

#include <liftbench/can_db/core/slcan.hpp>

#include "emulator/chip/pins.hpp"
#include "emulator/chip/serial_line.hpp"

namespace liftbench::emulator {

/// What every USART does between its data registers and the board's serial line. Its pins are TX
/// and RX, and its DMA requests are to receive and to transmit.
class SerialPort : public Peripheral {
public:
    void reset() override;
    Time next_event() const override;
    void advance() override;

protected:
    struct Format {
        bool sends = false;
        bool listens = false;
        double bit_ticks = 16;
        unsigned bits = 10;       ///< with the start and stop bits
        bool is_plain = true;     ///< 8 bits without parity, as the far end has them
        bool seven_bits = false;  ///< the eighth is parity
        bool swaps_pins = false;
    };

    SerialPort(Chip& chip, std::span<const Register> registers, std::string name, Pins& pins,
               SerialLine& line);

    virtual Format format() const = 0;
    /// A byte has gone out. Gives the next, if one waits.
    virtual std::optional<char> take_waiting() = 0;
    /// False if there is no room for the byte.
    virtual bool keep_arrived(char byte) = 0;
    virtual void fall_idle() = 0;

    /// Call this when the format may have changed.
    void rewired() override;

    const std::string& name() const { return name_; }
    bool shifting() const { return shifted_at_ != no_tick; }
    void shift_out(char byte);

private:
    Ticks byte_ticks() const;
    double baud() const { return clock().hz() / format_.bit_ticks; }
    Pin pin_for(bool output) const { return pin(output == format_.swaps_pins ? 1 : 0); }
    void choose_receiver();
    std::optional<std::string> pin_trouble(bool output) const;
    std::optional<std::string> line_trouble(bool output) const;
    void deliver(char byte);
    void arrive(char byte);

    std::string name_;
    Pins& pins_;
    SerialLine& line_;
    Format format_;
    char shifting_ = 0;
    Ticks shifted_at_ = no_tick;
    Ticks idle_at_ = no_tick;
    Pin driven_;
    LineSplitter<4096> text_;
};

}  // namespace liftbench::emulator
