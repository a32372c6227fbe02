#include "chip.hpp"

namespace liftbench::stm32::chip {
namespace {

bool start_external_oscillator(bool bypass) {
    rcc().cr.replace(Rcc::hsebyp, bypass ? Rcc::hsebyp : 0);
    return start_crystal();
}

}  // namespace

Clocks start_clocks(board::Model model) {
    constexpr std::uint32_t external_hz = 8'000'000;
    // The ROM loader or a debugger may have left the PLL running.
    rcc().cfgr.clear(Rcc::sw_pll | Rcc::sw_hse);
    while ((rcc().cfgr.read() & Rcc::sws) != 0) {
    }
    rcc().cr.clear(Rcc::pllon);
    rcc().cr.clear(Rcc::hseon);
    // The NUCLEO's clock comes from its ST-LINK, unless someone has fitted a crystal.
    const bool external =
        (model == board::Model::nucleo_f103rb && start_external_oscillator(true)) ||
        start_external_oscillator(false);
    const std::uint32_t core_hz = external ? 9 * external_hz : 16 * internal_oscillator_hz / 2;
    flash_interface().acr.write(FlashInterface::prftbe | FlashInterface::two_wait_states);
    rcc().cfgr.write(Rcc::ppre1_half |
                     (external ? Rcc::pllsrc_hse | Rcc::pllmul(9) : Rcc::pllmul(16)));
    rcc().cr.set(Rcc::pllon);
    while (!rcc().cr.has(Rcc::pllrdy)) {
    }
    rcc().cfgr.set(Rcc::sw_pll);
    while (!rcc().cfgr.has(Rcc::sws_pll)) {
    }
    return {core_hz, core_hz / 2, external};
}

}  // namespace liftbench::stm32::chip
