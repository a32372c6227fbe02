#include "command.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

namespace liftbench::guest {
namespace {

constexpr int cannot_execute = 126;
constexpr int not_found = 127;

struct Pipe {
    Descriptor reader;
    Descriptor writer;
};

Pipe make_pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "create a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (auto& string : strings) pointers.push_back(string.data());
    pointers.push_back(nullptr);
    return pointers;
}

[[noreturn]] void become(Job& job) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    umask(job.file_mask);
    auto arguments = pointers_to(job.arguments);
    auto environment = pointers_to(job.environment);
    environ = environment.data();  // execvp searches this PATH.
    execvp(arguments[0], arguments.data());
    const bool missing = errno == ENOENT;
    dprintf(STDERR_FILENO, "liftbench vm: %s: %s\n", arguments[0],
            missing ? "command not found" : std::strerror(errno));
    _exit(missing ? not_found : cannot_execute);
}

Command start_on_terminal(Job& job, const winsize& size) {
    int master = -1;
    const pid_t pid = checked(forkpty(&master, nullptr, nullptr, &size), "open a terminal");
    if (pid == 0) become(job);
    return {pid, Descriptor(checked(dup(master), "open a terminal")), Descriptor(master), {}};
}

Command start_on_pipes(Job& job) {
    Pipe input = make_pipe();
    Pipe output = make_pipe();
    Pipe errors = make_pipe();
    const pid_t pid = checked(fork(), "start the command");
    if (pid == 0) {
        setsid();
        dup2(input.reader.get(), STDIN_FILENO);
        dup2(output.writer.get(), STDOUT_FILENO);
        dup2(errors.writer.get(), STDERR_FILENO);
        become(job);
    }
    return {pid, std::move(input.writer), std::move(output.reader), std::move(errors.reader)};
}

}  // namespace

Command start_command(Job job) {
    checked(chdir(job.folder.c_str()), "enter the current folder");
    Command command = job.terminal ? start_on_terminal(job, *job.terminal) : start_on_pipes(job);
    for (const Descriptor* end : {&command.input, &command.output, &command.errors}) {
        if (*end) checked(fcntl(end->get(), F_SETFL, O_NONBLOCK), "set up a stream");
    }
    return command;
}

}  // namespace liftbench::guest
