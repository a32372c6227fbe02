#pragma once

#include <optional>
#include <string>

namespace liftbench::cli {

struct ReplayOptions {
    std::string recording;
    std::string node;
    std::optional<std::string> library;
    std::optional<std::string> image;
    std::optional<std::string> bench;
    std::string encoding = "UTF-8";
    std::optional<std::string> tolerance;
    std::optional<std::string> gdb;
    bool json = false;
};

int replay_command(const ReplayOptions& options);

}  // namespace liftbench::cli
