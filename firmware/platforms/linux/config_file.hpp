#pragma once

#include <filesystem>
#include <vector>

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

private:
    std::vector<ControllerId> controllers_;
    std::vector<DeclaredPeriod> periods_;
    Config config_;
};

}  // namespace liftbench::firmware
