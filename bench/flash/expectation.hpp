#pragma once

#include <liftbench/bench/flash/port_bus.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// What a board must report about itself if it has the node's image and configuration. The text of
/// each finding is meant to follow the node's name, and ends with the fix.
class Expectation {
public:
    /// Throws UserError for a bad image.
    Expectation(const RunSpec& run, const NodeSpec& node);

    /// Whether the image is built on our platform, and so is sure to report both its own CRC and
    /// its configuration's.
    bool demanding() const { return demanding_; }

    std::optional<std::string> fault_in(const NodeStatus& status) const;
    std::optional<std::string> fault_in_image(std::uint32_t crc) const;
    std::optional<std::string> fault_in_config(std::uint32_t crc) const;

    /// Listens to the board and queries it, and returns what is wrong. The board has to answer only
    /// if `demanding` is true.
    std::optional<std::string> examine(PortBus& bus) const;

private:
    std::optional<std::string> examine_by_asking(PortBus& bus) const;

    int number_;
    bool has_plant_;
    std::string image_name_;
    std::optional<std::uint32_t> image_crc_;
    std::uint32_t config_crc_ = 0;
    bool demanding_ = false;
};

}  // namespace liftbench::bench
