#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <sys/ioctl.h>
#include <sys/types.h>

namespace liftbench::guest {

/// What the host wants run, and the caller's surroundings.
struct Job {
    std::chrono::nanoseconds since_epoch{};
    mode_t file_mask = 0;
    std::optional<winsize> terminal;  ///< Without one, the command gets three pipes.
    std::string folder;
    std::vector<std::string> arguments;
    std::vector<std::string> environment;
};

/// Reads the NUL-terminated fields that liftbench_vm/relay.py writes.
Job parse_job(const std::string& payload);

}  // namespace liftbench::guest
