#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

struct Pipe {
    Descriptor read;
    Descriptor write;
};

/// Makes a pipe that no child inherits, unless it is handed over.
Pipe make_pipe();

/// A program in a process group of its own, which ends with this object or with the bench.
class ChildProcess {
public:
    enum class Start : bool {
        checked,  ///< waits until the program is loaded, and throws UserError if it cannot be
        hasty,    ///< a program that cannot be loaded exits with code 127
    };

    enum class Returns : bool { ignored, end_lines };
    using Environment = std::map<std::string, std::string>;

    /// Starts the program without a shell. Its standard input is `input`, or else empty. Its
    /// standard output goes to `answers`, or else with its standard error to `read_output`.
    explicit ChildProcess(const std::vector<std::string>& command,
                          const std::filesystem::path& folder = ".",
                          const Environment& environment = {}, Start start = Start::checked,
                          int input = -1, int answers = -1);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Kills the whole group, and waits for the program.
    ~ChildProcess();

    /// Asks the group to end, with SIGTERM.
    void terminate() const;

    /// Kills the whole group, without waiting.
    void kill() const;

    /// How the program ended, such as "exited with code 3", or nothing while it runs. Waits up to
    /// `patience` for the end.
    std::optional<std::string> ending(Duration patience = Duration{0}) const;
    bool succeeded() const;

    /// Hands over the whole lines that the program has printed. With `flush`, hands over an
    /// unfinished line too.
    void read_output(const std::function<void(std::string_view)>& on_line, bool flush = false,
                     Returns returns = Returns::ignored);

    pid_t pid() const { return pid_; }

private:
    pid_t pid_ = -1;
    Descriptor output_;
    std::string partial_;
};

}  // namespace liftbench::bench
