#pragma once

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::emulator {

/// The flash of a board that has its bootloader, and no application yet. Throws UserError.
inline bench::FlashBytes bootloader_contents(const board::Identity& identity,
                                             std::uint32_t data_bitrate = 0) {
    bench::FlashBytes flash;
    bench::FlashBytes page(board::config_room);
    page.resize(board::ConfigPage::write(page, identity, {}).size());
    bench::add_buses(page, identity.model, {{"bus", {identity.bitrate, data_bitrate}}});
    bench::place_at(flash, board::flash_start,
                    bench::load_shipped("bootloader", identity.model).bytes);
    bench::place_at(flash, board::map_of(family_of(identity.model)).config_page, page);
    return flash;
}

}  // namespace liftbench::emulator
