#pragma once

#include <array>

#include <liftbench/firmware/board/io_protocol.hpp>

namespace liftbench::stm32 {

/// The pins that an I/O board reads. It polls them, since EXTI has only one line for each number.
///
/// A pin that is probed is always pulled away from its level. If it then follows the pull both
/// ways, nothing drives it.
class IoInputs {
public:
    using Report = void (*)(const board::io::Message&);

    IoInputs(std::uint32_t clock_hz, Report report) : clock_hz_{clock_hz}, report_{report} {}

    /// Reports the pin's state, now and as it changes. The pin must be an input.
    void start(unsigned pin, bool probes);
    void stop(unsigned pin) { read_ &= ~(std::uint64_t{1} << pin); }

    void poll();
    /// Call this once a millisecond.
    void tick();

private:
    struct Line {
        bool probes = false;
        bool pulled_up = false;
        bool floating = false;
        bool fast = false;  ///< its period is below a millisecond
        std::uint8_t quiet_ticks = UINT8_MAX;
        std::uint8_t ticks_to_report = 0;
        bool has_risen = false;
        std::uint32_t rose = 0;
        std::uint32_t fell = 0;

        // The whole periods since a fast wave was last reported.
        std::uint32_t periods = 0;
        std::uint32_t all_cycles = 0;
        std::uint32_t high_cycles = 0;
    };

    bool level(unsigned pin) const { return (levels_ >> pin & 1U) != 0; }
    void pull(unsigned pin, bool up);
    bool follows_pull(unsigned pin);
    bool floats(unsigned pin);
    void take_edge(unsigned pin, std::uint32_t time);
    void measure(Line& line, std::uint32_t time) const;
    void tick(unsigned pin);
    void report_level(unsigned pin, std::uint32_t time);
    void report_wave(unsigned pin);

    std::uint32_t clock_hz_;
    Report report_;
    std::uint64_t read_ = 0;
    std::uint64_t levels_ = 0;  // as last taken in
    std::array<Line, board::io::pin_count> lines_{};
};

}  // namespace liftbench::stm32
