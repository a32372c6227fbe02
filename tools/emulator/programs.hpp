#pragma once

// The emulator's two uses. Both functions throw UserError.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/images/pin_name.hpp>
#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::emulator {

/// Runs all of a bench's emulated boards, in step with it, until it closes the pipe of its
/// requests.
void serve_bench(int requests, int replies);

/// A wire from a pin of this board to another board.
struct PinWire {
    /// The other board's reset line, and a relay that cuts its supply while the wire is high.
    static constexpr unsigned reset = bench::Pin::count, power = reset + 1;

    bench::Pin own;
    unsigned other = 0;  ///< the index of a pin, or one of those two
};

struct StandAloneSettings {
    board::Identity identity;
    std::uint32_t data_bitrate = 0;
    std::vector<std::string> interfaces;  ///< by CAN controller
    /// A symbolic link to make, which leads to the board's pty.
    std::optional<std::filesystem::path> serial;
    std::filesystem::path flash;
    std::optional<std::filesystem::path> symbols;
    std::optional<std::filesystem::path> image;  ///< for a new flash file
    std::optional<std::filesystem::path> pins;   ///< a socket
    std::vector<PinWire> wires;
    bool boot0 = false;
    bool is_protected = false;
};

/// Runs one board in real time, until SIGINT or SIGTERM.
void stand_alone(const StandAloneSettings& settings);

}  // namespace liftbench::emulator
