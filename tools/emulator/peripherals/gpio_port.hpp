#pragma once

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator {

/// What the GPIO ports of all STM32s do alike: reading, setting and locking pins.
class GpioPort : public Peripheral {
public:
    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

protected:
    /// Any other register of the port configures its pins.
    struct Offsets {
        std::uint32_t idr, odr, bsrr, brr, lckr;
    };

    GpioPort(Chip& chip, const Offsets& offsets, char port, Pins& pins);

    /// A register that configures has fields of `width` bits, for the pins from `first` up.
    struct Fields {
        unsigned width, first;
    };
    virtual Fields fields_of(std::uint32_t offset) const = 0;
    virtual PinSetUp set_up_of(unsigned number) const = 0;
    /// These pins have another configuration, or another level in ODR.
    virtual void configured(std::uint32_t /*numbers*/) {}
    virtual void latched(std::uint32_t /*numbers*/) {}

    char port() const { return port_; }
    bool latch(unsigned number) const { return has_bit(reg(offsets_.odr), number); }
    void apply(std::uint32_t numbers);

private:
    std::optional<std::uint32_t> output_after(std::uint32_t offset, std::uint32_t value) const;
    void write_configuration(std::uint32_t offset, std::uint32_t value);
    void write_lock(std::uint32_t value);

    Offsets offsets_;
    char port_;
    Pins& pins_;
    unsigned lock_step_ = 0;
};

}  // namespace liftbench::emulator
