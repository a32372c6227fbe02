#pragma once

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::emulator {

/// The flash of a board that has its bootloader, and no application yet. Throws UserError.
inline bench::FlashBytes bootloader_contents(const board::Identity& identity) {
    bench::require_board_bitrate(identity.bitrate);
    bench::FlashBytes flash;
    bench::FlashBytes page(board::page_size);
    bench::place_at(flash, board::flash_start,
                    bench::load_shipped("bootloader", identity.model).bytes);
    bench::place_at(flash, board::config_page, board::ConfigPage::write(page, identity, {}));
    return flash;
}

}  // namespace liftbench::emulator
