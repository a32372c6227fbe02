#pragma once

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"

namespace liftbench::emulator::stm32f1 {

struct AdcDescription {
    unsigned number = 1;
    /// The lines that EXTSEL and JEXTSEL choose. The last choice is software.
    std::array<TriggerLine, 7> regular_triggers{};
    std::array<TriggerLine, 7> injected_triggers{};
};

/// An ADC without noise, whose reference is the supply. It reads a pin as its conversion ends. Its
/// pins are channels 0 to 15. Of the dual modes, the simultaneous ones are modelled.
class Adc final : public Peripheral, private Triggers::Listener {
public:
    /// `partner` is the slave of the dual modes.
    Adc(Chip& chip, const AdcDescription& description, const Pins& pins, Triggers& triggers,
        Adc* partner = nullptr);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override { return as_bit(state_.dma_request, 0); }
    void dma_served(unsigned /*request*/) override;

private:
    enum Group : std::uint8_t { regular, injected };

    struct Sequence {
        bool active = false;
        unsigned rank = 0;
        unsigned left_in_part = 0;  ///< in discontinuous mode
    };

    struct State {
        std::array<Sequence, 2> groups{};
        Ticks converted_at = no_tick;
        Ticks calibrated_at = no_tick;
        bool dma_request = false;
    };

    void trigger_changed(unsigned input, bool high) override;
    void write_control(std::uint32_t value);
    void connect_triggers();
    bool shares(Group group) const;
    void start_both(Group group);
    void start(Group group);
    bool discontinuous(Group group) const;
    unsigned length_of(Group group) const;
    unsigned channel_of(Group group) const;
    void convert_next();
    void finish_conversion();
    std::uint32_t measure(unsigned channel) const;
    void watch(Group group, unsigned channel, std::uint32_t value);
    void store(Group group, std::uint32_t value);

    AdcDescription description_;
    const Pins& pins_;
    Triggers& triggers_;
    Adc* partner_;
    State state_;
};

}  // namespace liftbench::emulator::stm32f1
