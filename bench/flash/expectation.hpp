#pragma once

#include <liftbench/bench/flash/port_bus.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// What a board must say of itself, if it has the node's image and configuration. Each finding
/// reads on from the node's name, and ends in its fix.
class Expectation {
public:
    /// Throws UserError for a bad image.
    Expectation(const RunSpec& run, const NodeSpec& node);

    /// The image is built on our platform, and so is sure to tell of both.
    bool demanding() const { return demanding_; }

    std::optional<std::string> fault_in(const NodeStatus& status) const;
    std::optional<std::string> fault_in_config(std::uint32_t crc) const;

    /// Listens and asks. It must be heard only if the expectation is demanding.
    std::optional<std::string> examine(PortBus& bus) const;

private:
    int number_;
    std::string image_name_;
    std::optional<std::uint32_t> image_crc_;
    std::uint32_t config_crc_ = 0;
    bool demanding_ = false;
};

}  // namespace liftbench::bench
