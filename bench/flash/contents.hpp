#pragma once

// What a board's flash is to hold. All functions in this file throw UserError.

#include <liftbench/bench/images/image.hpp>
#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// The node's own image, or else the reference firmware's.
std::filesystem::path image_path(const NodeSpec& node);
Image image_of(const NodeSpec& node);
ChipMemory memory_of(const NodeSpec& node);

FlashBytes config_page_of(const RunSpec& run, const NodeSpec& node);

/// The whole flash, from its start. For an application that is the bootloader, the application, its
/// record and its configuration. Any other image stands alone, on an STM32F103 with the
/// configuration if there is room.
FlashBytes flash_contents(const RunSpec& run, const NodeSpec& node);

}  // namespace liftbench::bench
