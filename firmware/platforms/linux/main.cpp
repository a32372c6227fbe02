// liftbench-node: the reference controllers of one node, as a Linux program on SocketCAN.

#include <cstdlib>
#include <exception>
#include <memory>

#include <fmt/format.h>

#include <liftbench/can_db/host/error.hpp>
#include <liftbench/firmware/controllers/reference.hpp>

#include "config_file.hpp"
#include "socket_host.hpp"

namespace liftbench::firmware {
namespace {

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr) {
        throw UserError{fmt::format(
            "{} is not set; `liftbench run --bench vcan` starts this program with it", name)};
    }
    return value;
}

[[noreturn]] void run_node() {
    const ConfigFile file{setting("LIFTBENCH_CONFIG")};
    const auto memory = std::make_unique<AmpleMemory>();
    Runtime runtime{install_reference, *memory};
    SocketHost host{CanSocket{setting("LIFTBENCH_BUS")}, CanSocket{setting("LIFTBENCH_WIRES")}};
    host.run(runtime, file.config());
    throw UserError{"the firmware cannot run this configuration"};
}

}  // namespace
}  // namespace liftbench::firmware

int main() {
    try {
        liftbench::firmware::run_node();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "liftbench-node: %s\n", error.what());
    }
    return 2;
}
