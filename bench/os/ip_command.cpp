#include <fmt/format.h>

#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/bench/os/ip_command.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

IpOutcome run_ip(const std::vector<std::string>& command) {
    try {
        ChildProcess ip{command, "/", {{"LC_ALL", "C"}}};
        ip.ending(30s);
        std::string output;
        ip.read_output([&](std::string_view line) { output += printable(line); }, true);
        return {ip.succeeded(), output};
    } catch (const UserError& error) {
        throw UserError{fmt::format("{}; install the package iproute2", error.what())};
    }
}

}  // namespace liftbench::bench
