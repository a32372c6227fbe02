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

    /// The core has stored to an address in flash.
    virtual void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) = 0;
    /// The core has read cells whose ECC is wrong.
    virtual void load_from_torn_flash(std::uint32_t /*address*/) {}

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
    std::vector<CanController*> can;

protected:
    Microcontroller(Chip& chip, std::span<std::uint8_t> flash_bytes, const BoardSettings& settings,
                    const CoreDescription& core);

    void reset_peripherals(Reset cause);
    void set_core_clock(std::uint32_t hz);

    /// Makes a peripheral that lives as long as the chip.
    template <typename Model, typename... Arguments>
    Model* own(Arguments&&... arguments) {
        auto model = std::make_unique<Model>(chip_, std::forward<Arguments>(arguments)...);
        Model* const made = model.get();
        owned_.push_back(std::move(model));
        return made;
    }

    /// A word of the chip's unique ID, which differs by node.
    std::uint32_t unique_id(std::uint32_t offset) const {
        return (offset << 8 | settings_.identity.number) * 2654435761U;
    }

    Chip& chip_;
    const BoardSettings& settings_;

private:
    std::vector<std::unique_ptr<Peripheral>> owned_;
    SysTick sys_tick_;
    CycleCounter cycle_counter_;
    TraceOutput trace_output_;
    Peripheral trace_port_;
};

/// The chip of the board that `settings` names, with this flash. It has had no reset yet.
std::unique_ptr<Microcontroller> make_microcontroller(Chip& chip, std::span<std::uint8_t> flash,
                                                      const BoardSettings& settings);

}  // namespace liftbench::emulator
