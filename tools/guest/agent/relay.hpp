#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "channel.hpp"
#include "clock_brake.hpp"
#include "command.hpp"

namespace liftbench::guest {

/// Connects the command to the host until no process is left. Runs as process 1, with SIGCHLD and
/// SIGPIPE blocked.
class Relay {
public:
    /// `brake` is null on the host's clock.
    Relay(Channel& channel, Command command, ClockBrake* brake);

    /// Returns the command's exit code, or 128 + N if signal N ended it.
    int run();

private:
    using Clock = std::chrono::steady_clock;
    enum class Input : std::uint8_t { needed, requested, delayed };

    void wait();
    void handle(const Message& message);
    void forward_input();
    void forward_output(Descriptor& stream, Kind kind);
    void reap();
    void end_leftovers();

    Channel& channel_;
    Command command_;
    ClockBrake* brake_;
    Descriptor child_signals_;
    Input input_state_ = Input::needed;
    std::string input_;
    int exit_code_ = 0;
    bool has_children_ = true;
    std::optional<Clock::time_point> leftovers_deadline_;
    bool leftovers_warned_ = false;
};

}  // namespace liftbench::guest
