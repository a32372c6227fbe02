#include "emulator/microcontroller.hpp"

#include "emulator/stm32f1/f103.hpp"
#include "emulator/stm32g4/g474.hpp"

namespace liftbench::emulator {
namespace {

// Firmware sets these up for a probe: the sizes, the prescaler, the protocol and the formatter.
constexpr std::array<Register, 5> trace_port_registers{
    {{0x000, 0, 0xB}, {0x004, 0xF, 1}, {0x010, 0x1FFF}, {0x0F0, 3, 1}, {0x304, 0x103, 0x102}}};

}  // namespace

Microcontroller::Microcontroller(Chip& chip, std::span<std::uint8_t> flash_bytes,
                                 const BoardSettings& settings, const CoreDescription& core)
    : bus{chip, settings.ranges},
      flash{chip, flash_bytes},
      pins{chip},
      serial{.use = settings.serial_use,
             .baud = settings.identity.baud,
             .transmit = settings.facts().serial_transmit,
             .receive = settings.facts().serial_receive},
      system{chip, core},
      chip_{chip},
      settings_{settings},
      sys_tick_{chip, system, core.sys_tick_calibration},
      cycle_counter_{chip, system},
      trace_output_{chip},
      trace_port_{chip, trace_port_registers} {
    bus.add({"the pins", 0, 0, &pins});
    bus.add({"SysTick", 0xE000E010, 0x10, &sys_tick_});
    bus.add({"the core's", 0xE000E000, 0x1000, &system});
    bus.add({"DWT", 0xE0001000, 0x1000, &cycle_counter_});
    bus.add({"ITM", 0xE0000000, 0x1000, &trace_output_});
    bus.add({"TPIU", 0xE0040000, 0x1000, &trace_port_});
}

std::unique_ptr<Microcontroller> make_microcontroller(Chip& chip, std::span<std::uint8_t> flash,
                                                      const BoardSettings& settings) {
    return settings.family() == board::Family::stm32g474
               ? stm32g4::make_g474(chip, flash, settings)
               : stm32f1::make_f103(chip, flash, settings);
}

void Microcontroller::reset_peripherals(Reset cause) {
    serial.receiver = nullptr;
    serial.receiver_listens = false;
    if (cause == Reset::power) {
        bus.lose_power();
    } else {
        bus.reset();
    }
}

void Microcontroller::set_core_clock(std::uint32_t hz) {
    system.set_clock(hz);
    sys_tick_.set_clock(hz);
    cycle_counter_.set_clock(hz);
}

}  // namespace liftbench::emulator
