#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <liftbench/firmware/abi.h>
#include <liftbench/firmware/runtime/firmware.hpp>

namespace liftbench::firmware {

/// The JSON file that the bench names in LIFTBENCH_CONFIG.
class ConfigFile {
public:
    /// Throws UserError.
    explicit ConfigFile(const std::filesystem::path& path);
    ConfigFile(const ConfigFile&) = delete;
    ConfigFile& operator=(const ConfigFile&) = delete;

    const Config& config() const { return config_; }
    bool has_plant() const { return config_.layout.floors > 0; }

    /// The node's buses. There is at least one.
    std::span<const LiftbenchBus> buses() const { return buses_; }
    const std::string& interface(std::size_t bus) const { return interfaces_.at(bus); }

private:
    std::vector<ControllerId> controllers_;
    std::vector<DeclaredPeriod> periods_;
    std::vector<std::string> bus_names_;
    std::vector<std::string> interfaces_;
    std::vector<LiftbenchBus> buses_;
    Config config_;
};

}  // namespace liftbench::firmware
