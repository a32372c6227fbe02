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
            "{} is not set; `liftbench run` starts this program with it, as a node's `command`",
            name)};
    }
    return value;
}

SocketHost connect(const ConfigFile& file) {
    std::vector<BusSocket> buses;
    buses.reserve(file.buses().size());
    for (const LiftbenchBus& bus : file.buses()) {
        buses.emplace_back(buses.empty() ? setting("LIFTBENCH_BUS") : file.interface(buses.size()),
                           bus.data_bitrate != 0);
    }
    std::optional<CanSocket> wires;
    if (file.has_plant()) wires.emplace(setting("LIFTBENCH_WIRES"));
    return {std::move(buses), std::move(wires)};
}

}  // namespace

int run_program(const char* name, Firmware& firmware, BusFirmware* whole) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // the bench stamps each line as it comes
    try {
        const ConfigFile file{setting("LIFTBENCH_CONFIG")};
        SocketHost host = connect(file);
        if (whole != nullptr) whole->attach(file.buses(), &host);
        host.run(firmware, whole, file.config());
        if (!file.has_plant()) throw UserError{"the firmware refused to start"};
        throw UserError{
            "the firmware refused its configuration; check that it implements every controller "
            "that the bench gives it"};
    } catch (const UserError& error) {
        std::fprintf(stderr, "%s: %s\n", name, error.what());
    }
    return 2;
}

}  // namespace liftbench::firmware
