#pragma once

// The commands that look at a bus. Each returns its exit code, and throws UserError.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/inspect/analysis.hpp>
#include <liftbench/bench/inspect/capture.hpp>

namespace liftbench::cli {

struct CanOptions {
    bench::BusOptions bus;
    bench::CaptureOptions capture;
    std::vector<std::string> only;
    bool changes = false;
    std::uint64_t count = UINT64_MAX;
    bool json = false;

    bool table = false;
    bool comments = false;
    bool isotp = false;

    std::string out;
    std::optional<std::string> format;
    bool signals = false;
    bool force = false;

    bench::TimingOptions timing;
};

int sniff_command(const CanOptions& options);
int export_command(const CanOptions& options);
int analyze_command(const CanOptions& options);

}  // namespace liftbench::cli
