#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/firmware/board/bit_timing.hpp>

namespace liftbench::bench {

void place_at(FlashBytes& flash, std::uint32_t address, board::Bytes bytes) {
    const std::size_t offset = address - board::flash_start;
    const std::size_t pages = (offset + bytes.size() + board::page_size - 1) / board::page_size;
    flash.resize(std::max(flash.size(), pages * board::page_size), 0xFF);
    std::ranges::copy(bytes, &flash[offset]);
}

std::filesystem::path shipped_image(const std::string& name) {
    return shipped_file({"image", "images", ".elf"}, name);
}

Image load_shipped(const std::string& name, board::Model model) {
    if (!exists(shipped_image(name))) {
        throw UserError{
            "this liftbench was built without the board images; in its source, run "
            "`tools/install-packages boards`, and build again"};
    }
    return load_image(shipped_image(name), ChipMemory::of(model));
}

void require_board_bitrate(std::uint32_t bitrate) {
    constexpr std::uint32_t can_clock_hz = 36'000'000;
    if (board::bit_timing(can_clock_hz, bitrate)) return;
    throw UserError{fmt::format(
        "an STM32F103 cannot make {} bit/s from its 36 MHz; choose a usual rate, such as 250000",
        bitrate)};
}

}  // namespace liftbench::bench
