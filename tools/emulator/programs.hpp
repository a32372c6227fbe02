#pragma once

// The emulator's two uses. Both functions throw UserError.

#include <filesystem>
#include <optional>
#include <string>

#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::emulator {

/// Runs all of a bench's emulated boards, in step with it, until it closes the pipe of its
/// requests.
void serve_bench(int requests, int replies);

struct StandAloneSettings {
    board::Identity identity;
    std::optional<std::string> interface;
    /// A symbolic link to make, which leads to the board's pty.
    std::optional<std::filesystem::path> serial;
    std::filesystem::path flash;
    std::optional<std::filesystem::path> symbols;
    bool boot0 = false;
};

/// Runs one board in real time, until SIGINT or SIGTERM.
void stand_alone(const StandAloneSettings& settings);

}  // namespace liftbench::emulator
