// The `main` of a user's Linux program.

#include <memory>

#include <liftbench/firmware/abi/linked_firmware.hpp>

#include "program.hpp"

LIFTBENCH_EXPORT int main(int /*argc*/, char** argv) {
    using namespace liftbench::firmware;
    const auto memory = std::make_unique<AmpleMemory>();
    Arena arena{*memory};
    LinkedFirmware firmware{arena};
    return run_program(argv[0], firmware, &firmware);
}
