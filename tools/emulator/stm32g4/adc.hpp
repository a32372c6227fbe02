#pragma once

#include <functional>

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"

namespace liftbench::emulator::stm32g4 {

class Adc;

/// The registers that ADC1 and ADC2 share, or ADC3 to ADC5. Of the dual modes, the simultaneous
/// ones are modelled.
class AdcCommon final : public Peripheral {
public:
    /// `on_change` is called when the ADCs may have another clock.
    AdcCommon(Chip& chip, std::function<void()> on_change);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;

    std::uint32_t control() const;
    std::uint32_t adc_hz(std::uint32_t kernel_hz, std::uint32_t core_hz) const;

    std::vector<Adc*> members;  ///< the master, then the slave

private:
    std::function<void()> on_change_;
};

/// An ADC without noise, whose reference is the supply. It reads a pin as its conversion ends. Its
/// pins are its channels from 0. Differential inputs and the queue of injected contexts are not
/// modelled.
class Adc final : public Peripheral, private Triggers::Listener {
public:
    Adc(Chip& chip, unsigned number, AdcCommon& common, const Pins& pins, Triggers& triggers);

    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;
    std::uint32_t dma_requests() const override { return as_bit(state_.dma_request, 0); }
    void dma_served(unsigned /*request*/) override;
    void dma_finished(unsigned /*request*/) override;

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
        Ticks ready_at = no_tick;
        bool is_ready = false;
        bool dma_request = false;
    };

    // adc.cpp: the registers and the sequences
    void trigger_changed(unsigned input, bool high) override;
    void write_control(std::uint32_t value);
    bool check_supply_and_clock();
    void stop(Group group);
    std::uint32_t trigger_edges(Group group) const;
    void connect_triggers();
    Adc* slave_for(Group group) const;
    void start_both(Group group);
    void stop_both(Group group);
    void start(Group group);
    bool discontinuous(Group group) const;
    Group running_group() const { return state_.groups[injected].active ? injected : regular; }
    unsigned channel_of(Group group) const;
    void convert_next();
    void finish_conversion();
    void end_part(Group group);

    // adc_results.cpp
    unsigned resolution() const;
    unsigned samples_in(Group group) const;
    Ticks conversion_ticks(Group group) const;
    double volts_on(unsigned channel) const;
    std::uint32_t measure(unsigned channel) const;
    void watch(Group group, unsigned channel, std::uint32_t value);
    std::uint32_t result_of(Group group, unsigned channel, std::uint32_t value) const;
    void store(Group group, std::uint32_t result);

    unsigned number_;
    AdcCommon& common_;
    const Pins& pins_;
    Triggers& triggers_;
    State state_;
};

}  // namespace liftbench::emulator::stm32g4
