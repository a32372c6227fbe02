#pragma once

#include <algorithm>
#include <bitset>
#include <vector>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// A line inside the chip by which one peripheral starts another.
using TriggerLine = std::uint8_t;

inline constexpr TriggerLine no_trigger = 0;

/// A timer's compare event on a channel from 1 to 4, its TRGO and TRGO2, and an event of EXTI.
constexpr TriggerLine timer_channel(unsigned timer, unsigned channel) {
    return static_cast<TriggerLine>(timer * 8 + channel);
}
constexpr TriggerLine timer_output(unsigned timer) { return timer_channel(timer, 0); }
constexpr TriggerLine timer_second_output(unsigned timer) { return timer_channel(timer, 7); }
constexpr TriggerLine exti_event(unsigned line) { return static_cast<TriggerLine>(192 + line); }

class Triggers {
public:
    class Listener {
    public:
        virtual void trigger_changed(unsigned input, bool high) = 0;

    protected:
        ~Listener() = default;
    };

    /// Adds a source that has no events for a line that nobody listens to.
    void add_lazy_source(Peripheral& source) { sources_.push_back(&source); }

    /// Connects one of a listener's inputs, in place of the line that it had.
    void connect(Listener& listener, unsigned input, TriggerLine line) {
        auto found = std::ranges::find_if(connections_, [&](const Connection& each) {
            return each.listener == &listener && each.input == input;
        });
        if (found == connections_.end()) found = connections_.insert(found, {&listener, input});
        if (found->line == line) return;
        for (Peripheral* source : sources_) source->advance();
        found->line = line;
        wanted_.reset();
        for (const Connection& each : connections_) wanted_[each.line] = true;
        for (Peripheral* source : sources_) source->changed();
    }

    bool wanted(TriggerLine line) const { return wanted_[line]; }
    bool level(TriggerLine line) const { return levels_[line]; }

    void set(TriggerLine line, bool high) {
        if (levels_[line] == high) return;
        levels_[line] = high;
        if (!wanted_[line]) return;
        for (const Connection& each : connections_) {
            if (each.line == line) each.listener->trigger_changed(each.input, high);
        }
    }

    void pulse(TriggerLine line) {
        set(line, true);
        set(line, false);
    }

private:
    struct Connection {
        Listener* listener = nullptr;
        unsigned input = 0;
        TriggerLine line = no_trigger;
    };

    std::vector<Peripheral*> sources_;
    std::vector<Connection> connections_;
    std::bitset<256> wanted_;
    std::bitset<256> levels_;
};

}  // namespace liftbench::emulator
