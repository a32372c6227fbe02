#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t longest_line = 4096;

std::vector<char*> pointers(std::vector<std::string>& words) {
    std::vector<char*> result;
    result.reserve(words.size() + 1);
    for (std::string& word : words) result.push_back(word.data());
    result.push_back(nullptr);
    return result;
}

std::vector<std::string> merged_environment(const std::map<std::string, std::string>& added) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!added.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
    }
    for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

/// Leaves the child a zombie, so that its process group's number stays ours until the end.
std::optional<siginfo_t> peek_status(pid_t pid) {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        info.si_pid == 0) {
        return std::nullopt;
    }
    return info;
}

}  // namespace

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw std::system_error{errno, std::generic_category(), "pipe"};
    return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::filesystem::path& folder, const Environment& environment,
                           Start start, int input, int answers) {
    std::vector<std::string> words = command;
    std::vector<std::string> entries = merged_environment(environment);
    const std::vector<char*> argv = pointers(words);
    const std::vector<char*> envp = pointers(entries);
    const Descriptor no_input = make_pipe().read;
    Pipe output = make_pipe();
    Pipe errors = make_pipe();

    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
    if (pid_ == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGPIPE, SIG_DFL);
        dup2(input >= 0 ? input : no_input.get(), STDIN_FILENO);
        dup2(answers >= 0 ? answers : output.write.get(), STDOUT_FILENO);
        dup2(output.write.get(), STDERR_FILENO);
        if (getppid() == parent && chdir(folder.c_str()) == 0)
            execvpe(argv[0], argv.data(), envp.data());
        const int error = errno;
        if (start == Start::hasty) _exit(127);
        _exit(write(errors.write.get(), &error, sizeof error) < 0 ? 126 : 127);
    }

    errors.write = {};
    int error = 0;
    if (start == Start::checked &&
        TEMP_FAILURE_RETRY(read(errors.read.get(), &error, sizeof error)) > 0) {
        waitpid(pid_, nullptr, 0);
        throw UserError{
            fmt::format("cannot start {}: {}", quote(command[0]), std::strerror(error))};
    }
    output_ = std::move(output.read);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
    kill();
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void ChildProcess::terminate() const { ::kill(-pid_, SIGTERM); }

void ChildProcess::kill() const {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);  // in case it is not in its group
}

std::optional<std::string> ChildProcess::ending(Duration patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (;;) {
        if (const std::optional<siginfo_t> info = peek_status(pid_)) {
            if (info->si_code == CLD_EXITED)
                return fmt::format("exited with code {}", info->si_status);
            return fmt::format("crashed with signal {} ({})", info->si_status,
                               strsignal(info->si_status));
        }
        if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
        std::this_thread::sleep_for(1ms);
    }
}

bool ChildProcess::succeeded() const {
    const std::optional<siginfo_t> info = peek_status(pid_);
    return info && info->si_code == CLD_EXITED && info->si_status == 0;
}

void ChildProcess::read_output(const std::function<void(std::string_view)>& on_line, bool flush,
                               Returns returns) {
    const auto end_line = [&] {
        on_line(partial_);
        partial_.clear();
    };
    std::array<char, 65536> block;  // NOLINT(*-member-init): all that a pipe holds
    const ssize_t size = read(output_.get(), block.data(), block.size());
    for (const char c :
         std::string_view{block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}) {
        if (c != '\n' && c != '\r') partial_ += c;
        if (c == '\n' || (c == '\r' && returns == Returns::end_lines) ||
            partial_.size() == longest_line)
            end_line();
    }
    if (flush && !partial_.empty()) end_line();
}

}  // namespace liftbench::bench
