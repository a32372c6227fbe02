// liftbench-emulator is a program of its own because Unicorn is under the GPL.

#include <CLI/CLI.hpp>

#include <liftbench/bench/images/shipped_images.hpp>

#include "programs.hpp"

namespace liftbench::emulator {
namespace {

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
    CLI::App app{"An emulated STM32F103 board, on a SocketCAN interface and a pty.",
                 "liftbench-emulator"};
    app.add_option("--flash", settings.flash,
                   "Holds its flash. A new one has the bootloader, or with --boot0 is blank")
        ->type_name("FILE")
        ->required();
    app.add_option("--can", settings.interface, "The bus")->type_name("IFACE");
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
    app.add_option("--baud", settings.identity.baud, "Of the serial line")
        ->check(CLI::Range(57600, 2'000'000))
        ->capture_default_str();
    app.add_option("--symbols", settings.symbols, "The .elf of your firmware, for messages")
        ->type_name("FILE");
    app.add_flag("--boot0", settings.boot0, "Start in the ROM loader, for stm32flash");
    app.footer("SIGUSR1 cuts its power, and SIGUSR2 starts it again.");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    settings.identity.number = static_cast<std::uint8_t>(number);
    settings.identity.model =
        model == bench::model_names[0] ? board::Model::nucleo_f103rb : board::Model::blue_pill;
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
