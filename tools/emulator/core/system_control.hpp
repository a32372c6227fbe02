#pragma once

#include <array>
#include <span>
#include <utility>

#include "emulator/chip/exceptions.hpp"
#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// How a chip's maker has built its core.
struct CoreDescription {
    std::uint32_t cpuid = 0;
    std::span<const char* const> irq_names;
    std::uint32_t sys_tick_calibration = 0;
    bool is_m4 = false;  ///< with an FPU and an MPU, or else a Cortex-M3 with neither
};

/// The core's registers that hold exceptions back.
struct ExceptionMasks {
    bool primask = false;
    bool faultmask = false;
    std::uint32_t basepri = 0;

    bool operator==(const ExceptionMasks&) const = default;
};

/// A fault as the core's status registers tell it.
struct Fault {
    /// The position of the fault's bit in CFSR, or none for a fault that is hard from the start.
    enum Cause : std::uint8_t {
        forbidden_fetch = 0,
        failed_fetch = 8,
        failed_access = 9,
        undefined_instruction = 16,
        no_thumb_bit = 17,
        bad_return = 18,
        no_coprocessor = 19,
        unaligned = 24,
        division_by_zero = 25,
        none = 32,
    };

    Cause cause = none;
    std::string text;
    std::uint32_t address = 0;  ///< of a failed access
};

/// The NVIC and the system control block, at their offsets from 0xE000E000.
class SystemControl final : public Peripheral {
public:
    SystemControl(Chip& chip, const CoreDescription& core) : Peripheral{chip}, core_{core} {}

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    /// A line that stays high pends its interrupt again only once the handler has returned.
    void set_lines(ExceptionSet lines) {
        if ((lines | state_.lines) != 0) take_lines(lines);
    }
    void pend(unsigned number) { add_pending(exception::only(number)); }

    /// The exceptions that are pending and enabled.
    ExceptionSet waiting() const { return state_.pending & state_.enabled; }
    ExceptionSet active() const { return state_.active; }

    /// The pending exception that preempts what runs, or 0.
    unsigned preempting(const ExceptionMasks& masks) const;
    bool would_preempt(unsigned number, const ExceptionMasks& masks) const;
    void enter(unsigned number);
    void leave(unsigned number);

    /// Sets the fault's status bits. Returns the exception that takes it, or 0 for a lock-up.
    unsigned record(const Fault& fault, const ExceptionMasks& masks);

    /// The event register of WFE.
    void send_event() { state_.event = true; }
    bool has_event() const { return state_.event; }
    bool take_event() { return std::exchange(state_.event, false); }

    std::uint32_t vector_table() const { return state_.vtor; }
    void set_vector_table(std::uint32_t address) { state_.vtor = address; }
    bool sleeps_on_exit() const { return has_bit(state_.scr, 1); }
    bool sleeps_deeply() const { return has_bit(state_.scr, 2); }
    bool traps_unaligned() const { return has_bit(state_.ccr, 3); }
    bool traps_division() const { return has_bit(state_.ccr, 4); }
    bool aligns_stack() const { return has_bit(state_.ccr, 9); }
    bool trace_enabled() const { return has_bit(state_.demcr, 24); }

    bool has_fpu() const { return core_.is_m4; }
    /// CPACR may keep the FPU from unprivileged code, or from all.
    bool allows_fpu(bool privileged) const { return has_bit(state_.cpacr, privileged ? 20 : 21); }
    /// These two are ASPEN and LSPEN.
    bool stacks_floats() const { return has_fpu() && has_bit(state_.fpccr, 31); }
    bool stacks_floats_lazily() const { return has_bit(state_.fpccr, 30); }

    /// Told before TRCENA may change.
    void set_trace_unit(Peripheral& unit) { trace_unit_ = &unit; }

private:
    struct State {
        ExceptionSet lines = 0;
        ExceptionSet enabled = 0xFFFF;
        ExceptionSet pending = 0;
        ExceptionSet active = 0;
        std::array<std::uint8_t, 256> priorities{};
        std::uint32_t actlr = 0;
        std::uint32_t prigroup = 0;
        std::uint32_t vtor = 0;
        std::uint32_t scr = 0;
        std::uint32_t ccr = 0;
        std::uint32_t shcsr = 0;
        std::uint32_t cfsr = 0;
        std::uint32_t hfsr = 0;
        std::uint32_t fault_address = 0;
        std::uint32_t demcr = 0;
        std::uint32_t cpacr = 0;
        std::uint32_t fpccr = 0xC0000000;
        std::uint32_t fpcar = 0;
        bool event = false;
        Time unheeded_since = never;
    };

    static std::optional<std::uint32_t> priority_index(std::uint32_t offset);
    ExceptionSet all_irqs() const {
        return (exception::only(static_cast<unsigned>(core_.irq_names.size())) - 1)
               << exception::first_irq;
    }
    int priority_of(unsigned number) const;
    int group_of(int priority) const;
    int running_group(const ExceptionMasks& masks) const;
    unsigned most_urgent(ExceptionSet among) const;
    std::optional<std::uint32_t> peek_m4(std::uint32_t offset) const;
    bool write_m4(std::uint32_t offset, std::uint32_t value);
    std::uint32_t interrupt_state() const;
    std::uint32_t handler_state() const;
    void add_pending(ExceptionSet more);
    void take_lines(ExceptionSet lines);
    void write_priorities(std::uint32_t first, std::uint32_t value);
    void write_interrupt_bits(std::uint32_t offset, std::uint32_t value);
    void write_pend_bits(std::uint32_t value);

    CoreDescription core_;
    State state_;
    Peripheral* trace_unit_ = nullptr;
};

}  // namespace liftbench::emulator
