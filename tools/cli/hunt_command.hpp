#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::cli {

struct HuntOptions {
    std::string envelope = "default";
    std::optional<std::string> out;
    std::optional<std::string> wall;
    std::optional<std::string> cpu;
    std::optional<std::string> hours;
    std::optional<std::uint64_t> runs;
    std::optional<std::size_t> jobs;
    std::optional<std::uint32_t> lanes;
    std::optional<std::string> shard;
    std::optional<std::string> coverage;
    bool until_fail = false;
    bool no_shrink = false;
    bool resume = false;
    bool json = false;
    bool print_envelope = false;
};

struct MergeOptions {
    std::vector<std::string> folders;
    std::optional<std::string> out;
    bool json = false;
    bool force = false;
};

int hunt_command(const std::string& program, const bench::Options& options,
                 const HuntOptions& hunt);
int merge_command(const std::string& program, const MergeOptions& merge);

}  // namespace liftbench::cli
