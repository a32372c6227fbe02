#pragma once

#include <array>
#include <span>
#include <vector>

#include "emulator/chip/peripheral_bus.hpp"
#include "emulator/core/engine.hpp"
#include "emulator/core/system_control.hpp"

namespace liftbench::emulator {

/// Finds loops in which firmware only waits. It picks an instruction as the head, and compares the
/// core's state each time that comes round. If the registers and the RAM are as they were, the
/// firmware repeats that round for as long as its accesses to peripherals go the same way.
class LoopFinder {
public:
    /// All of the core that a round depends on, but for the RAM.
    struct CoreState {
        std::array<std::uint32_t, 16> registers{};  ///< with xPSR in place of the PC
        std::uint32_t came_from = 0;
        ExceptionMasks masks;
        ExceptionSet waiting = 0;
        bool event = false;
        Engine::FloatRegisters floats{};

        bool operator==(const CoreState&) const = default;
    };

    explicit LoopFinder(std::span<const std::uint8_t> ram) : ram_{ram} {}

    /// When to give up the present head, and take the instruction of that moment.
    Ticks next_head_at() const { return next_head_at_; }
    void new_head(Ticks now);
    /// The core has woken, or has been reset. Code that soon sleeps again is not searched.
    void woke(Ticks now);
    void left_loop(Ticks now);
    /// Time in handlers does not count against the head of the code that they interrupt.
    void entered_handlers(Ticks now);
    void left_handlers(Ticks now);

    /// The core is at the head. True if the round since an earlier visit has changed nothing.
    bool closes_round(const CoreState& state, Ticks now);
    /// Whether the head has had as many visits as it is worth.
    bool exhausted() const { return visits_ >= most_visits; }

    bool recording() const { return recording_; }
    /// Something has happened that the next round would not repeat.
    void spoil_round() { recording_ = false; }
    void record(const Access& access);
    /// These bytes of RAM are about to get another value.
    void record_change(std::uint32_t offset, unsigned size);

    // The round that was last closed.
    Ticks period() const { return period_; }
    const CoreState& state() const { return state_; }
    const std::vector<Access>& accesses() const { return accesses_; }
    /// Whether the round changes these bytes of RAM, to restore them later.
    bool borrows(std::uint32_t offset) const;

private:
    static constexpr unsigned most_visits = 40;

    struct Change {
        std::uint32_t offset;
        std::uint32_t before;
    };

    std::uint32_t word_at(std::uint32_t offset) const;
    void begin_round(const CoreState& state, Ticks now);

    std::span<const std::uint8_t> ram_;
    Ticks next_head_at_ = 0;
    Ticks patience_ = 0;
    Ticks left_before_handlers_ = 0;
    unsigned visits_ = 0;

    // A head may come several times in a round, so the round begins anew after 1, 2, 4 ... visits.
    unsigned visits_in_round_ = 0;
    unsigned longest_round_ = 1;

    bool recording_ = false;
    CoreState state_;
    Ticks began_ = 0;
    Ticks period_ = 0;
    std::vector<Access> accesses_;
    std::vector<Change> changes_;
};

}  // namespace liftbench::emulator
