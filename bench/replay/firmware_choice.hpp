#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/results/recording.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::replay {

/// The firmware to replay. At most one of `library`, `image` and `bench` is given.
struct FirmwareOptions {
    std::optional<std::string> library;
    std::optional<std::string> image;
    std::optional<std::string> bench;
    std::string encoding = "UTF-8";
};

/// The node of `run`, as `builtin` or `emulated`, with the firmware that the options name or else
/// the one that it was recorded with. Throws UserError, which says what to give.
NodeSpec choose_firmware(const FirmwareOptions& options, const recorded::Header& header,
                         const RunSpec& run, std::size_t node);

}  // namespace liftbench::bench::replay
