#pragma once

#include "job.hpp"
#include "posix.hpp"

namespace liftbench::guest {

/// The user's running command, and the agent's non-blocking ends of its streams.
struct Command {
    pid_t pid = 0;  ///< Also the ID of its session and process group.
    Descriptor input;
    Descriptor output;
    Descriptor errors;  ///< Closed on a terminal, where `output` carries both.
};

/// If the program cannot be run, the process says why and exits with 126 or 127, as in a shell.
Command start_command(Job job);

}  // namespace liftbench::guest
