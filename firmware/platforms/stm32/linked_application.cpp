// A user's firmware on a board.

#include <liftbench/firmware/abi/linked_firmware.hpp>

#include "board_host.hpp"

extern "C" std::byte spare_start[], spare_end[];  // from sections.ld

namespace liftbench::stm32 {
namespace {

BoardHost linked_host;
firmware::Arena spare{std::span<std::byte>{spare_start, spare_end}};
firmware::LinkedFirmware linked{spare};

}  // namespace

void run() {
    linked_host.attach(linked);
    linked_host.run(linked, spare);
}

}  // namespace liftbench::stm32
