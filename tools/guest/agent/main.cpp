// Process 1 of the guest: runs one job for the host. `init` leaves the channel on descriptor 3.

#include <csignal>
#include <ctime>
#include <iostream>
#include <memory>
#include <string_view>

#include <sys/reboot.h>
#include <termios.h>

#include "channel.hpp"
#include "clock_brake.hpp"
#include "command.hpp"
#include "job.hpp"
#include "relay.hpp"

namespace liftbench::guest {
namespace {

constexpr int channel_descriptor = 3;

void block_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    checked(sigprocmask(SIG_BLOCK, &signals, nullptr), "block signals");
}

Job receive_job(Channel& channel) {
    channel.send(Kind::ready);
    while (true) {
        channel.wait_and_transfer();
        if (const auto message = channel.receive()) return parse_job(message->payload);
    }
}

void set_date(std::chrono::nanoseconds since_epoch) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(since_epoch);
    const timespec date{seconds.count(), (since_epoch - seconds).count()};
    checked(clock_settime(CLOCK_REALTIME, &date), "set the date");
}

/// Ends only by throwing: the host stops the machine once it has the exit code.
[[noreturn]] void serve(bool host_clock) {
    block_signals();
    Channel channel{Descriptor(channel_descriptor)};
    const auto brake = host_clock ? nullptr : std::make_unique<ClockBrake>();
    Job job = receive_job(channel);
    set_date(job.since_epoch);
    const int exit_code = Relay(channel, start_command(std::move(job)), brake.get()).run();
    sync();
    channel.send(Kind::exit, std::string(1, static_cast<char>(exit_code)));
    while (true) channel.wait_and_transfer();
}

}  // namespace
}  // namespace liftbench::guest

int main(int argc, char** argv) {
    // Anywhere else this program would set the date, signal every process and reboot.
    if (getpid() != 1) {
        std::cerr << "agent: this is the guest's first process; start it with `liftbench vm`\n";
        return 2;
    }
    try {
        liftbench::guest::serve(argc > 1 && std::string_view(argv[1]) == "--host-clock");
    } catch (const std::exception& error) {
        std::cerr << "agent: " << error.what() << '\n';
    }
    tcdrain(STDERR_FILENO);
    reboot(RB_AUTOBOOT);  // QEMU ends on a reboot, and the host then shows the console.
    return 2;
}
