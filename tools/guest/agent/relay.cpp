#include "relay.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <stdexcept>

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace liftbench::guest {
namespace {

using namespace std::chrono_literals;

// Processes that outlive the command may finish their work, then get SIGTERM, then SIGKILL.
constexpr auto time_to_finish = 500ms;
constexpr auto time_to_terminate = 5s;
constexpr pid_t every_process = -1;

Descriptor watch_children() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return Descriptor(checked(signalfd(-1, &signals, SFD_NONBLOCK), "watch for ended processes"));
}

}  // namespace

Relay::Relay(Channel& channel, Command command, ClockBrake* brake)
    : channel_(channel),
      command_(std::move(command)),
      brake_(brake),
      child_signals_(watch_children()) {}

int Relay::run() {
    while (true) {
        while (const auto message = channel_.receive()) handle(*message);
        forward_input();
        // Output that the host is not taking stays in the pipes, and so holds the command back.
        if (!channel_.is_sending()) {
            forward_output(command_.output, Kind::standard_output);
            forward_output(command_.errors, Kind::standard_error);
        }
        reap();
        end_leftovers();
        if (!has_children_ && !command_.output && !command_.errors) {
            return exit_code_;
        }
        wait();
        channel_.transfer();
    }
}

void Relay::wait() {
    const bool sending = channel_.is_sending();
    if (brake_ != nullptr) brake_->hold(sending || input_state_ == Input::requested);
    std::array<pollfd, 5> events{{
        {channel_.descriptor(), channel_.poll_events(), 0},
        {child_signals_.get(), POLLIN, 0},
        {input_.empty() ? -1 : command_.input.get(), POLLOUT, 0},
        {sending ? -1 : command_.output.get(), POLLIN, 0},
        {sending ? -1 : command_.errors.get(), POLLIN, 0},
    }};
    auto timeout = -1ms;
    if (leftovers_deadline_) {
        const auto left = *leftovers_deadline_ - Clock::now();
        timeout = std::max(0ms, std::chrono::ceil<std::chrono::milliseconds>(left));
    }
    checked(poll(events.data(), events.size(), static_cast<int>(timeout.count())), "poll");
}

void Relay::handle(const Message& message) {
    switch (message.kind) {
    case Kind::input:
        input_ = message.payload;
        input_state_ = Input::needed;
        if (input_.empty()) command_.input = {};
        break;
    case Kind::no_input_yet: input_state_ = Input::delayed; break;
    case Kind::signal: {
        // A terminal signals the whole job, whereas `kill` names one process.
        const int number = static_cast<unsigned char>(message.payload.at(0));
        if (number == SIGTERM || kill(-command_.pid, number) != 0) kill(command_.pid, number);
        break;
    }
    case Kind::resize: ioctl(command_.output.get(), TIOCSWINSZ, message.payload.data()); break;
    case Kind::close_output:
        (message.payload.at(0) == STDOUT_FILENO ? command_.output : command_.errors) = {};
        break;
    default: throw std::runtime_error("the host sent an unexpected message");
    }
}

void Relay::forward_input() {
    if (!input_.empty()) {
        const auto written = write(command_.input.get(), input_.data(), input_.size());
        if (written >= 0) {
            input_.erase(0, static_cast<std::size_t>(written));
        } else if (errno != EAGAIN) {
            input_.clear();
            command_.input = {};
        }
    }
    if (input_.empty() && input_state_ == Input::needed && command_.input) {
        channel_.send(Kind::want_input);
        input_state_ = Input::requested;
    }
}

void Relay::forward_output(Descriptor& stream, Kind kind) {
    if (!stream) return;
    std::array<char, 65536> buffer;
    const auto size = read(stream.get(), buffer.data(), buffer.size());
    if (size > 0) {
        channel_.send(kind, {buffer.data(), static_cast<std::size_t>(size)});
    } else if (size == 0 || errno != EAGAIN) {  // A terminal ends with EIO.
        stream = {};
    }
}

void Relay::reap() {
    signalfd_siginfo notice{};
    if (read(child_signals_.get(), &notice, sizeof notice) < 0) return;
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(every_process, &status, WNOHANG)) > 0) {
        if (pid != command_.pid || leftovers_deadline_) continue;
        exit_code_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        leftovers_deadline_ = Clock::now() + time_to_finish;
    }
    has_children_ = pid == 0;
}

void Relay::end_leftovers() {
    if (!leftovers_deadline_ || Clock::now() < *leftovers_deadline_) return;
    kill(every_process, leftovers_warned_ ? SIGKILL : SIGTERM);
    leftovers_warned_ = true;
    leftovers_deadline_ = Clock::now() + time_to_terminate;
}

}  // namespace liftbench::guest
