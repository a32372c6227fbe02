#include "system.hpp"

#include <atomic>

#include "registers.hpp"

namespace liftbench::stm32 {
namespace {

constexpr std::uint32_t oscillator_hz = 8'000'000;

std::atomic<std::uint32_t> ticks;
std::atomic<bool> woken;
std::atomic<bool> has_input;
std::uint32_t counted_ticks;
Time counted_time;

/// The first word of RAM, which neither program sets up.
Register& boot_order() { return at<Register>(board::ram_start); }

void start_systick(std::uint32_t core_hz, std::uint32_t options) {
    systick().load.write(core_hz / 1000 - 1);
    systick().val.write(0);
    systick().ctrl.write(SysTick::enable | SysTick::core_clock | options);
}

/// A crystal takes 2 ms to start, as a rule.
bool start_external_oscillator(bool bypass) {
    rcc().cr.replace(Rcc::hsebyp, bypass ? Rcc::hsebyp : 0);
    rcc().cr.set(Rcc::hseon);
    start_systick(oscillator_hz, 0);
    for (int waited_ms = 0; waited_ms < 100;) {
        if (rcc().cr.has(Rcc::hserdy)) return true;
        if (systick().ctrl.has(SysTick::countflag)) ++waited_ms;
    }
    rcc().cr.clear(Rcc::hseon);
    return false;
}

void start_watchdog() {
    iwdg().kr.write(Iwdg::start);
    iwdg().kr.write(Iwdg::unlock);
    iwdg().pr.write(0);  // a quarter of 30 to 60 kHz
    iwdg().rlr.write(4000);
    iwdg().kr.write(Iwdg::reload);
}

}  // namespace

extern "C" void systick_handler() {
    ticks.store(ticks.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    woken.store(true, std::memory_order_relaxed);
}

Clocks start_system(board::Model model) {
    start_watchdog();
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
    const std::uint32_t core_hz = external ? 9 * oscillator_hz : 16 * oscillator_hz / 2;
    iwdg().kr.write(Iwdg::reload);
    flash_interface().acr.write(FlashInterface::prftbe | FlashInterface::two_wait_states);
    rcc().cfgr.write(Rcc::ppre1_half |
                     (external ? Rcc::pllsrc_hse | Rcc::pllmul(9) : Rcc::pllmul(16)));
    rcc().cr.set(Rcc::pllon);
    while (!rcc().cr.has(Rcc::pllrdy)) {
    }
    rcc().cfgr.set(Rcc::sw_pll);
    while (!rcc().cfgr.has(Rcc::sws_pll)) {
    }
    start_systick(core_hz, SysTick::tickint);
    return {core_hz, core_hz / 2, external};
}

Time now() {
    const std::uint32_t passed = ticks.load(std::memory_order_relaxed) - counted_ticks;
    if (passed != 0) {
        counted_ticks += passed;
        counted_time += passed * 1ms;
    }
    return counted_time;
}

// An interrupt that comes after the test ends WFI all the same, and is taken after it.
bool idle() {
    iwdg().kr.write(Iwdg::reload);
    while (!woken.load(std::memory_order_relaxed)) {
        asm volatile("cpsid i" ::: "memory");
        if (!woken.load(std::memory_order_relaxed)) asm volatile("wfi");
        asm volatile("cpsie i\n isb" ::: "memory");
    }
    woken.store(false, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    // Input that comes between these two lines is in its queue before the caller looks.
    if (!has_input.load(std::memory_order_relaxed)) return false;
    has_input.store(false, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return true;
}

void wake() {
    has_input.store(true, std::memory_order_relaxed);
    woken.store(true, std::memory_order_relaxed);
}

// Every reset also pulses the pin.
ResetCause reset_cause() {
    if (rcc().csr.has(Rcc::iwdgrstf)) return ResetCause::watchdog;
    if (rcc().csr.has(Rcc::porrstf)) return ResetCause::power;
    if (rcc().csr.has(Rcc::sftrstf)) return ResetCause::software;
    return rcc().csr.has(Rcc::pinrstf) ? ResetCause::pin : ResetCause::other;
}

void forget_reset_cause() { rcc().csr.set(Rcc::rmvf); }

void reset(BootOrder order) {
    boot_order().write(static_cast<std::uint32_t>(order));
    asm volatile("dsb" ::: "memory");
    scb().aircr.write(Scb::request_reset);
    for (;;) asm volatile("dsb");
}

BootOrder take_boot_order() {
    const std::uint32_t order = boot_order().read();
    boot_order().write(0);
    return static_cast<BootOrder>(order);
}

}  // namespace liftbench::stm32
