#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include <liftbench/bench/flash/tools.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::bench {
namespace {

Command openocd(const FlashSpec& how, const std::vector<std::string>& actions) {
    Command command{"openocd", "-f", fmt::format("interface/{}.cfg", how.adapter)};
    const auto add = [&](const std::string& script) {
        command.insert(command.end(), {"-c", script});
    };
    if (!how.probe.empty()) add("adapter serial " + how.probe);
    add(how.adapter == "stlink" ? "transport select hla_swd" : "transport select swd");
    add("set CPUTAPID 0");  // any ID, as many Blue Pills are clones
    command.insert(command.end(), {"-f", "target/stm32f1x.cfg"});
    for (const char* server : {"gdb_port", "tcl_port", "telnet_port"})
        add(fmt::format("{} disabled", server));
    add("init");
    for (const std::string& action : actions) add(action);
    add("shutdown");
    return command;
}

}  // namespace

Command openocd_flash(const FlashSpec& how, const std::string& file) {
    const std::string what = fmt::format("{} 0x{:08X} bin", file, board::flash_start);
    return openocd(how, {"reset init", "flash write_image erase " + what, "verify_image " + what,
                         "reset run"});
}

Command openocd_reset(const FlashSpec& how) { return openocd(how, {"reset run"}); }

Command stm32flash(const FlashSpec& how, const std::string& file) {
    // The ROM wants even parity, which a pty cannot have.
    const bool pty = weakly_canonical(how.port).parent_path() == "/dev/pts";
    return {"stm32flash", "-b", "115200", "-m",  pty ? "8n1" : "8e1", "-f", "-w",
            file,         "-v", "-g",     "0x0", absolute(how.port)};
}

bool may_share_programmer(const NodeSpec& one, const NodeSpec& other) {
    const auto programmed = [](const NodeSpec& node) {
        return node.placement == Placement::external && node.board.known &&
               node.external.commands.flash.empty();
    };
    const FlashSpec a = one.external.flash.value_or(FlashSpec{});
    const FlashSpec b = other.external.flash.value_or(FlashSpec{});
    if (&one == &other || !programmed(one) || !programmed(other) || a.via != b.via) return false;
    if (a.via == FlashSpec::Via::serial) return a.port == b.port;
    return a.via == FlashSpec::Via::swd && a.adapter == b.adapter &&
           (a.probe.empty() || b.probe.empty() || a.probe == b.probe);
}

Command reset_command(const BenchSpec& bench, const NodeSpec& node) {
    if (!node.external.commands.reset.empty()) return node.external.commands.reset;
    const bool shared = std::ranges::any_of(
        bench.nodes, [&](const NodeSpec& other) { return may_share_programmer(node, other); });
    return node.external.flash && node.external.flash->via == FlashSpec::Via::swd && !shared
               ? openocd_reset(*node.external.flash)
               : Command{};
}

void require_program(const std::string& program, const std::filesystem::path& folder) {
    const char* const path = std::getenv("PATH");
    std::istringstream places{program.find('/') == std::string::npos && path != nullptr ? path
                                                                                        : "."};
    for (std::string place; std::getline(places, place, ':');) {
        if (access((folder / place / program).c_str(), X_OK) == 0) return;
    }
    const bool packaged = program == "openocd" || program == "stm32flash";
    throw UserError{
        fmt::format("there is no program {}; {}", quote(program),
                    packaged ? "install the package " + program
                             : "install it, or write one in the bench file's folder as ./name")};
}

}  // namespace liftbench::bench
