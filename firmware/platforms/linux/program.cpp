#include "program.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include <fmt/format.h>

#include <liftbench/can_db/support/error.hpp>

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

}  // namespace

int run_program(const char* name, Firmware& firmware) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // the bench stamps each line as it comes
    try {
        const ConfigFile file{setting("LIFTBENCH_CONFIG")};
        SocketHost host{CanSocket{setting("LIFTBENCH_BUS")}, CanSocket{setting("LIFTBENCH_WIRES")}};
        host.run(firmware, file.config());
        throw UserError{
            "the firmware refused its configuration; check that it implements every controller "
            "that the bench gives it"};
    } catch (const UserError& error) {
        std::fprintf(stderr, "%s: %s\n", name, error.what());
    }
    return 2;
}

}  // namespace liftbench::firmware
