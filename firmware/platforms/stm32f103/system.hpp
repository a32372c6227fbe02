#pragma once

// The chip's clocks, watchdog, sleep and reset.

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/core/values.hpp>
#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::stm32 {

struct Clocks {
    std::uint32_t core_hz = 0;  ///< also the clock of APB2
    std::uint32_t apb1_hz = 0;
    bool accurate = false;  ///< the internal oscillator can be too far off for CAN
};

/// 72 MHz from the board's 8 MHz or, if that is missing, 64 MHz from the internal oscillator.
/// Also starts `now` and the watchdog.
Clocks start_system(board::Model model);

/// The time in whole milliseconds. Call this at least once in 49 days.
Time now();

/// Feeds the watchdog, which resets the chip after 270 to 540 ms, and sleeps until the next
/// millisecond or until `wake` has been called. Returns whether `wake` was called.
bool idle();

/// For interrupt handlers that have work for the main loop.
void wake();

/// Why the chip was reset. The causes since `forget_reset_cause` add up, and the gravest is
/// returned.
ResetCause reset_cause();
void forget_reset_cause();

/// What the bootloader is to do after a reset.
enum class BootOrder : std::uint32_t { none = 0, stay = 0x59415453, go_on = 0x4E4F4F47 };

[[noreturn]] void reset(BootOrder order = BootOrder::none);

/// Returns the order that was given to `reset`, and clears it.
BootOrder take_boot_order();

/// Each program defines this function, which is called once the statics are set up.
[[noreturn]] void run();

}  // namespace liftbench::stm32
