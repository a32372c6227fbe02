#pragma once

#include <memory>
#include <span>

#include "emulator/board_settings.hpp"
#include "emulator/chip/can_controller.hpp"
#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"
#include "emulator/core/sys_tick.hpp"
#include "emulator/core/system_control.hpp"
#include "emulator/core/trace_units.hpp"

namespace liftbench::emulator {

/// All of a chip but its core and its RAM. This class has what every chip has. A chip's description
/// derives from it, and puts its peripherals on the bus.
class Microcontroller {
public:
    Microcontroller(const Microcontroller&) = delete;
    Microcontroller& operator=(const Microcontroller&) = delete;
    virtual ~Microcontroller() = default;

    virtual void reset(Reset cause) = 0;
    virtual CanController& can() = 0;

    /// The core has stored to an address in flash.
    virtual void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) = 0;

    /// The core has begun to sleep with SLEEPDEEP set, or has woken from that.
    virtual void enter_deep_sleep() = 0;
    virtual void leave_deep_sleep() = 0;

    /// Passes what has changed on to the NVIC.
    void settle() {
        bus.settle();
        system.set_lines(bus.lines());
    }

    const Clock& core_clock() const { return system.clock(); }

    PeripheralBus bus;
    FlashMemory flash;
    Pins pins;
    Triggers triggers;
    SerialLine serial;
    SystemControl system;

protected:
    Microcontroller(Chip& chip, std::span<std::uint8_t> flash_bytes, const BoardSettings& settings,
                    const CoreDescription& core);

    void set_core_clock(std::uint32_t hz);

private:
    SysTick sys_tick_;
    CycleCounter cycle_counter_;
    TraceOutput trace_output_;
    Peripheral trace_port_;
};

}  // namespace liftbench::emulator
