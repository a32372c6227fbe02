// This follows RM0440, for a chip with two banks, as it is delivered.

#include "chip_flash.hpp"

#include <algorithm>
#include <bit>

namespace liftbench::stm32 {
namespace {

void begin_operation(std::uint32_t mode) {
    flash_interface().keyr.write(FlashInterface::key1);
    flash_interface().keyr.write(FlashInterface::key2);
    flash_interface().sr.write(FlashInterface::all_flags);
    flash_interface().cr.write(mode);
}

void await_flash() {
    asm volatile("dsb" ::: "memory");
    while (flash_interface().sr.has(FlashInterface::bsy)) {
    }
}

}  // namespace

bool ChipFlash::erase(std::uint32_t page) {
    constexpr std::uint32_t pages_in_a_bank = 128;
    const std::uint32_t number = (page - board::flash_start) / map.page_size;
    begin_operation(FlashInterface::per | number % pages_in_a_bank << 3 |
                    (number >= pages_in_a_bank ? FlashInterface::bker : 0));
    flash_interface().cr.set(FlashInterface::strt);
    await_flash();
    flash_interface().cr.write(FlashInterface::lock);
    return std::ranges::all_of(read(page, map.page_size),
                               [](std::uint8_t byte) { return byte == 0xFF; });
}

bool ChipFlash::program(std::uint32_t address, board::Bytes bytes) {
    begin_operation(FlashInterface::pg);
    for (std::size_t done = 0; done < bytes.size(); done += 8) {
        std::array<std::uint8_t, 8> cell;
        cell.fill(0xFF);
        std::copy_n(&bytes[done], std::min(cell.size(), bytes.size() - done), cell.begin());
        const auto words = std::bit_cast<std::array<std::uint32_t, 2>>(cell);
        at<Register>(address + done).write(words[0]);
        asm volatile("isb");
        at<Register>(address + done + 4).write(words[1]);
        await_flash();
    }
    flash_interface().cr.write(FlashInterface::lock);
    return std::ranges::equal(read(address, bytes.size()), bytes);
}

}  // namespace liftbench::stm32
