// The vector table, the way from reset to `run`, and what compiled code expects of a C library.

#include <algorithm>

#include "registers.hpp"
#include "system.hpp"

using Handler = void (*)();

extern "C" {

// From sections.ld.
extern std::uint32_t stack_top[], image_length[], data_image[], data_start[], data_end[];
extern std::uint32_t bss_end[];
extern Handler constructors_start[], constructors_end[];

/// The watchdog ends this loop, and the next NodeStatus tells of it.
void unexpected_exception() {
    for (;;) asm volatile("wfi");
}

void systick_handler();
void can_tx_handler();
void can_rx0_handler();
[[gnu::weak, gnu::alias("unexpected_exception")]] void usart_handler();
[[noreturn]] void reset_handler();

void* memcpy(void* to, const void* from, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i)
        static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
    return to;
}

void* memmove(void* to, const void* from, std::size_t size) {
    if (to <= from) return memcpy(to, from, size);
    while (size-- > 0) static_cast<char*>(to)[size] = static_cast<const char*>(from)[size];
    return to;
}

void* memset(void* to, int value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) static_cast<char*>(to)[i] = static_cast<char>(value);
    return to;
}

int memcmp(const void* a, const void* b, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) {
        const int difference =
            static_cast<const std::uint8_t*>(a)[i] - static_cast<const std::uint8_t*>(b)[i];
        if (difference != 0) return difference;
    }
    return 0;
}

}  // extern "C"

// Virtual destructors refer to `operator delete`, though nothing is ever deleted.
void operator delete(void* /*object*/, std::size_t /*size*/) noexcept { unexpected_exception(); }
void operator delete(void* /*object*/) noexcept { unexpected_exception(); }

namespace liftbench::stm32 {
namespace {

struct Vectors {
    const void* stack = stack_top;
    Handler reset = reset_handler;
    std::array<Handler, 5> faults{unexpected_exception, unexpected_exception, unexpected_exception,
                                  unexpected_exception, unexpected_exception};
    std::uint32_t mark = board::application_mark;
    const void* length = image_length;
    std::array<Handler, 6> unused{};
    Handler tick = systick_handler;
    std::array<Handler, 43> interrupts = [] {
        std::array<Handler, 43> all{};
        all.fill(unexpected_exception);
        all[index_of(Irq::can_tx)] = can_tx_handler;
        all[index_of(Irq::can_rx0)] = can_rx0_handler;
        all[index_of(Irq::usart1)] = all[index_of(Irq::usart2)] = usart_handler;
        return all;
    }();
};

[[gnu::section(".vectors"), gnu::used]] constexpr Vectors vectors;

}  // namespace

extern "C" void reset_handler() {
    scb().vtor.write(reinterpret_cast<std::uintptr_t>(&vectors));
    scb().ccr.set(
        Scb::stkalign);  // which the ABI needs, and this revision of the core lacks at reset
    std::copy_n(data_image, data_end - data_start, data_start);
    for (std::uint32_t* word = data_end; word != bss_end; ++word) *word = 0;
    std::for_each(constructors_start, constructors_end, [](Handler construct) { construct(); });
    run();
}

}  // namespace liftbench::stm32
