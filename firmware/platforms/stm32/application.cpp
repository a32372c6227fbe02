// The reference controllers on a board.

#include <liftbench/firmware/controllers/reference.hpp>

#include "board_host.hpp"

extern "C" std::byte spare_start[], spare_end[];  // from sections.ld

namespace liftbench::stm32 {
namespace {

BoardHost host;
firmware::Runtime runtime{firmware::install_reference, {spare_start, spare_end}};

}  // namespace

void run() { host.run(runtime, runtime.arena()); }

}  // namespace liftbench::stm32
