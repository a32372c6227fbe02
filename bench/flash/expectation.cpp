#include <fmt/format.h>

#include <liftbench/bench/flash/contents.hpp>
#include <liftbench/bench/flash/expectation.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::bench {

Expectation::Expectation(const RunSpec& run, const NodeSpec& node) : number_{node.number} {
    if (!node.board.known) return;
    const Image image = image_of(node);
    image_name_ = printable(image_path(node).filename().string());
    image_crc_ = image.crc();
    demanding_ = image.is_application() && image.is_marked();
    const std::vector<std::uint8_t> bytes = config_page_of(run, node);
    // A page ends with the CRC of all before it.
    config_crc_ = crc32(std::span{bytes}.first(bytes.size() - sizeof config_crc_));
}

std::optional<std::string> Expectation::fault_in(const NodeStatus& status) const {
    if (!image_crc_) return std::nullopt;
    if (status.state == NodeState::bootloader)
        return "is in its bootloader, with no whole firmware; flash it, or add --flash";
    if (status.firmware != *image_crc_ && (demanding_ || status.firmware != 0)) {
        return fmt::format("has firmware {:08X}, but {} is {:08X}; flash it, or add --flash",
                           status.firmware, image_name_, *image_crc_);
    }
    if (status.state != NodeState::fault) return std::nullopt;
    return "reports FAULT: its firmware cannot run its configuration, and says why on its serial "
           "port";
}

std::optional<std::string> Expectation::fault_in_config(std::uint32_t crc) const {
    if (crc == config_crc_) return std::nullopt;
    return "is configured for another building or bench file; flash it, or add --flash";
}

std::optional<std::string> Expectation::examine(PortBus& bus) const {
    const std::optional<NodeStatus> status = bus.status_of(number_, bus.now() + 1500ms);
    if (!status) {
        if (!demanding_) return std::nullopt;
        return fmt::format(
            "sends no NodeStatus_{}; check its power, wiring and bit rate, or flash it by swd or "
            "serial",
            number_);
    }
    if (std::optional<std::string> fault = fault_in(*status); fault || !demanding_) return fault;
    const std::optional<std::uint32_t> crc =
        UdsClient{bus, number_}.read_crc(board::uds::config_crc);
    return crc ? fault_in_config(*crc)
               : "is heard, but does not hear the bench; check the receive pins of both "
                 "transceivers";
}

}  // namespace liftbench::bench
