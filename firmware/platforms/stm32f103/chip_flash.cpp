// This follows the flash programming manual, PM0075.

#include "chip_flash.hpp"

#include <algorithm>

namespace liftbench::stm32 {
namespace {

void begin_operation(std::uint32_t mode) {
    flash_interface().keyr.write(FlashInterface::key1);
    flash_interface().keyr.write(FlashInterface::key2);
    flash_interface().cr.write(mode);
}

void await_flash() {
    asm volatile("dsb" ::: "memory");  // BSY is set a cycle after the write
    while (flash_interface().sr.has(FlashInterface::bsy)) {
    }
}

void end_operation() {
    flash_interface().sr.write(FlashInterface::eop | FlashInterface::pgerr |
                               FlashInterface::wrprterr);
    flash_interface().cr.write(FlashInterface::lock);
}

}  // namespace

bool ChipFlash::erase(std::uint32_t page) {
    begin_operation(FlashInterface::per);
    flash_interface().ar.write(page);
    flash_interface().cr.set(FlashInterface::strt);
    await_flash();
    end_operation();
    return std::ranges::all_of(read(page, map.page_size),
                               [](std::uint8_t byte) { return byte == 0xFF; });
}

bool ChipFlash::program(std::uint32_t address, board::Bytes bytes) {
    begin_operation(FlashInterface::pg);
    for (std::size_t i = 0; i < bytes.size(); i += 2) {
        const unsigned high = i + 1 < bytes.size() ? bytes[i + 1] : 0xFF;
        at<volatile std::uint16_t>(address + i) = static_cast<std::uint16_t>(high << 8 | bytes[i]);
        await_flash();
    }
    end_operation();
    return std::ranges::equal(read(address, bytes.size()), bytes);
}

}  // namespace liftbench::stm32
