#include "chip.hpp"

namespace liftbench::stm32::chip {
namespace {

void switch_system_clock(std::uint32_t settings) {
    rcc().cfgr.write(settings);
    while ((rcc().cfgr.read() & Rcc::sws) != (settings << 2 & Rcc::sws)) {
    }
}

}  // namespace

// The PLL takes 4 MHz, and makes 320 MHz of that.
Clocks start_clocks(board::Model /*model*/) {
    constexpr std::uint32_t core_hz = 160'000'000, wait_states = 4;
    // The ROM loader or a debugger may have left the PLL running.
    rcc().cr.set(Rcc::hsion);
    switch_system_clock(Rcc::sw_hsi);
    rcc().cr.clear(Rcc::pllon);
    while (rcc().cr.has(Rcc::pllrdy)) {
    }
    const bool external = start_crystal();
    rcc().pllcfgr.write(
        (external ? Rcc::pllsrc_hse | Rcc::pllm(6) : Rcc::pllsrc_hsi | Rcc::pllm(4)) |
        Rcc::plln(80) | Rcc::pllqen | Rcc::pllq_quarter | Rcc::pllren);
    rcc().cr.set(Rcc::pllon);
    while (!rcc().cr.has(Rcc::pllrdy)) {
    }

    Rcc::enable(rcc().apb1enr1, Rcc::pwren);
    pwr().cr5.clear(Power::r1mode);     // the boost mode, for more than 150 MHz
    pwr().cr3.set(Power::ucpd1_dbdis);  // or else PB4 and PB6 may be pulled down
    // The data cache stays off, since it would not see an erase.
    flash_interface().acr.replace(FlashInterface::latency | FlashInterface::dcen,
                                  wait_states | FlashInterface::prften | FlashInterface::icen);
    while (!flash_interface().acr.has(wait_states)) {
    }
    // The core must spend a microsecond at half the rate on its way up.
    switch_system_clock(Rcc::sw_pll | Rcc::hpre_half);
    for (int round = 0; round < 80; ++round) asm volatile("nop");
    rcc().cfgr.write(Rcc::sw_pll);
    return {core_hz, core_hz, external};
}

}  // namespace liftbench::stm32::chip
