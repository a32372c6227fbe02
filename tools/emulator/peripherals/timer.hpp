#pragma once

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"

namespace liftbench::emulator {

struct TimerDescription {
    enum class Kind : std::uint8_t { basic, general, advanced };

    unsigned number = 0;
    Kind kind = Kind::general;
    std::array<unsigned, 10> masters{};  ///< the timers on ITR0 and up, or 0

    /// Those of a timer as the STM32G4 has it, with more modes. Without them it is an STM32F1's.
    std::vector<Register> registers;
    unsigned channels = 4;
};

/// ST's timer. The counter is worked out when it is asked for, and has events only where something
/// depends on them. Input filters and dead time have no effect.
///
/// Its pins are CH1 to CH4, ETR, BKIN, and CH1N to CH3N. Its interrupt lines are break, update,
/// trigger or commutation, and the channels. Its DMA requests are in the order of DIER: update, the
/// four channels, commutation, and trigger.
class Timer final : public Peripheral, private Pins::Listener, private Triggers::Listener {
public:
    Timer(Chip& chip, TimerDescription description, Pins& pins, Triggers& triggers);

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
    void dma_served(unsigned request) override;

private:
    static constexpr unsigned channel_count = 4;

    struct Channel {
        std::uint32_t compare = 0;  ///< the value in effect, behind any preload
        bool reference = false;     ///< OCxREF
        bool input = false;         ///< TIx
        unsigned edges = 0;         ///< towards the next capture
    };

    struct State {
        std::uint32_t prescaler = 0;  ///< these three are the values in effect
        std::uint32_t top = 0xFFFF;
        std::uint32_t repeats_left = 0;
        Ticks prescaled = 0;  ///< ticks since the counter's last step
        std::array<Channel, channel_count> channels{};
        bool trigger = false;  ///< TRGI
        unsigned external_edges = 0;
        std::uint32_t dma_pending = 0;
        std::uint32_t burst_index = 0;
        unsigned restarts = 0;  ///< since the counter last came to its end by itself
        bool waves_stale = true;
    };

    /// TRGO or TRGO2, and what it shows.
    struct MasterOutput {
        TriggerLine line;
        unsigned mode;
    };

    // timer.cpp: the registers
    bool advanced() const { return description_.kind == TimerDescription::Kind::advanced; }
    bool is_newer() const { return !description_.registers.empty(); }
    std::uint32_t burst_offset() const;
    void step_burst();
    bool write_register(std::uint32_t offset, std::uint32_t value);
    void generate(std::uint32_t events);
    void set_flag(unsigned flag);
    bool is_modelled() const;

    // timer_counter.cpp
    bool centred() const;
    bool counts_down() const;
    bool gate_open() const;
    bool counts_clock() const;
    Ticks steps_to_next_point(unsigned channels) const;
    Time time_after_steps(Ticks steps) const;
    void catch_up();
    void move(Ticks steps);
    bool step();
    void count_once();
    void overflow();
    void restart();
    void note_restart();
    void update(bool sets_flag);
    void compare(bool went_down, bool wrapped);

    // timer_channels.cpp: outputs, inputs and triggers
    std::uint32_t channel_mode(unsigned channel) const;
    bool captures(unsigned channel) const { return (channel_mode(channel) & 3) != 0; }
    unsigned output_mode(unsigned channel) const;
    bool output_enabled(unsigned channel) const;
    bool makes_wave(unsigned channel) const;
    std::array<MasterOutput, 2> master_outputs() const;
    bool master_wanted() const;
    TriggerLine master_line() const;
    bool drives_master_output(unsigned channel) const;
    void follow_counter(unsigned channel);
    PinOutput reference_of(unsigned channel) const;
    void put(unsigned function, const std::optional<PinOutput>& output);
    void put_channel(unsigned channel);
    void publish();
    void send_master_pulse(unsigned mode);
    void rewired() override;
    void pin_changed(Pin changed_pin, bool high) override;
    void trigger_changed(unsigned input, bool high) override;
    bool input_level(unsigned channel) const;
    bool filtered(unsigned channel) const;
    void input_changed(unsigned channel);
    void count_encoder(unsigned channel);
    void capture_edge(unsigned channel);
    void capture(unsigned channel);
    void external_changed(bool high);
    bool trigger_level() const;
    void set_trigger(bool high);
    void check_break();
    void take_break();

    TimerDescription description_;
    Pins& pins_;
    Triggers& triggers_;
    std::uint32_t dcr_;
    std::uint32_t dmar_;
    Ticks counter_range_ = 0x10000;
    State state_;
    Ticks counted_until_ = 0;
    std::array<Pin, 9> driven_{};
    bool in_trigger_ = false;
};

}  // namespace liftbench::emulator
