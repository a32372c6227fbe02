// liftbench-emulator is a program of its own because Unicorn is under the GPL.

#include <locale>

#include <CLI/CLI.hpp>

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "programs.hpp"

namespace liftbench::emulator {
namespace {

std::vector<PinWire> wires_in(const std::vector<std::string>& texts, board::Model model) {
    std::vector<PinWire> wires;
    for (const std::string& text : texts) {
        std::string upper = text;
        for (char& letter : upper) letter = std::toupper(letter, std::locale::classic());
        const std::size_t sign = upper.find('=');
        const std::string far = sign == std::string::npos ? upper : upper.substr(sign + 1);
        const std::optional<bench::Pin> own = bench::Pin::parse(upper.substr(0, sign));
        const std::optional<bench::Pin> other = bench::Pin::parse(far);
        if (!own || !bench::has_pin(family_of(model), bench::facts_of(model).pin_count, *own) ||
            (!other && far != "NRST" && far != "POWER")) {
            throw UserError{"--wire " + quote(text) +
                            " must be a pin of this board, then = and a pin, NRST or POWER"};
        }
        const PinWire wire{
            *own, other ? other->index() : (far == "NRST" ? PinWire::reset : PinWire::power)};
        if (std::ranges::any_of(wires, [&](PinWire each) {
                return each.own == wire.own || each.other == wire.other;
            }))
            throw UserError{"--wire " + quote(text) + " has an end that another wire has"};
        wires.push_back(wire);
    }
    return wires;
}

void check_buses(const StandAloneSettings& settings) {
    const board::Family family = family_of(settings.identity.model);
    const std::string chip = "an " + std::string{bench::name_of(family)};
    if (settings.interfaces.size() > bench::usual_can_pins(family).size())
        throw UserError{chip + " has no CAN controller for " + quote(settings.interfaces.back())};
    if (settings.data_bitrate != 0 && family == board::Family::stm32f103)
        throw UserError{chip + " has no CAN FD, so it takes no --data-bitrate"};
}

int dispatch(int argc, char** argv) {
    if (argc == 2 && std::string_view{argv[1]} == "--serve") {
        const int replies = dup(STDOUT_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);  // in case Unicorn prints
        serve_bench(STDIN_FILENO, replies);
        return 0;
    }
    StandAloneSettings settings;
    std::string model{bench::model_names[0]};
    int number = settings.identity.number;
    std::vector<std::string> wires;
    CLI::App app{"An emulated board, on SocketCAN interfaces and a pty.", "liftbench-emulator"};
    app.add_option("--flash", settings.flash,
                   "Holds its flash. A new one has the bootloader, or with --boot0 is blank")
        ->type_name("FILE")
        ->required();
    app.add_option("--image", settings.image, "What a new flash file has instead")
        ->type_name("FILE");
    app.add_option("--can", settings.interfaces, "The bus of each CAN controller, in their order")
        ->type_name("IFACE");
    app.add_option("--serial", settings.serial, "Becomes a link to its serial port")
        ->type_name("PATH");
    app.add_option("--board", model)
        ->transform(CLI::IsMember(bench::model_names, CLI::ignore_case))
        ->capture_default_str();
    app.add_option("--number", number, "The node number in a new flash file")
        ->check(CLI::Range(1, 255))
        ->capture_default_str();
    app.add_option("--bitrate", settings.identity.bitrate, "Of the bus")
        ->check(CLI::Range(10'000, 1'000'000))
        ->capture_default_str();
    app.add_option("--data-bitrate", settings.data_bitrate, "Of a CAN FD bus")
        ->check(CLI::Range(10'000, 16'000'000));
    app.add_option("--baud", settings.identity.baud, "Of the serial line")
        ->check(CLI::Range(57600, 2'000'000))
        ->capture_default_str();
    app.add_option("--symbols", settings.symbols, "The .elf of your firmware, for messages")
        ->type_name("FILE");
    app.add_flag("--boot0", settings.boot0, "Each reset ends in the ROM loader, for stm32flash");
    app.add_flag("--protected", settings.is_protected, "The ROM loader finds the flash protected");
    CLI::Option* const pins =
        app.add_option("--pins", settings.pins, "Where its pins meet those of another board")
            ->type_name("SOCKET");
    app.add_option("--wire", wires, "Joins a pin to the other board's pin, NRST or POWER")
        ->type_name("OWN=OTHER")
        ->needs(pins);
    app.footer("SIGUSR1 cuts its power, and SIGUSR2 starts it again.");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    settings.identity.number = static_cast<std::uint8_t>(number);
    settings.identity.model = bench::model_named(model).value_or(board::Model{});
    settings.wires = wires_in(wires, settings.identity.model);
    check_buses(settings);
    stand_alone(settings);
    return 0;
}

}  // namespace
}  // namespace liftbench::emulator

int main(int argc, char** argv) {
    try {
        return liftbench::emulator::dispatch(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "liftbench-emulator: %s\n", error.what());
    }
    return 2;
}
