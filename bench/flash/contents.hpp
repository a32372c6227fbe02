#pragma once

// What a board's flash is to hold. All of these throw UserError.

#include <liftbench/bench/images/image.hpp>
#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// The node's own, or the reference firmware.
std::filesystem::path image_path(const NodeSpec& node);
Image image_of(const NodeSpec& node);

FlashBytes config_page_of(const RunSpec& run, const NodeSpec& node);

/// From the start of the flash: for an application, the bootloader, it, its record and its
/// configuration. Any other image stands alone, with the configuration if it leaves room.
FlashBytes flash_contents(const RunSpec& run, const NodeSpec& node);

}  // namespace liftbench::bench
