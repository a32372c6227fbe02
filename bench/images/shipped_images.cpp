#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/firmware/board/bit_timing.hpp>
#include <liftbench/firmware/board/page_head.hpp>

namespace liftbench::bench {

void place_at(FlashBytes& flash, std::uint32_t address, board::Bytes bytes) {
    const std::size_t offset = address - board::flash_start;
    constexpr std::size_t kb = 1024;
    flash.resize(std::max(flash.size(), (offset + bytes.size() + kb - 1) / kb * kb), 0xFF);
    std::ranges::copy(bytes, &flash[offset]);
}

std::filesystem::path shipped_image(const std::string& name, board::Model model) {
    const bool is_g474 = family_of(model) == board::Family::stm32g474;
    return shipped_file({"image", is_g474 ? "images/stm32g474" : "images", ".elf"}, name);
}

Image load_shipped(const std::string& name, board::Model model) {
    if (!exists(shipped_image(name, model))) {
        throw UserError{
            "this liftbench was built without the board images; in its source, run "
            "`tools/install-packages boards`, and build again"};
    }
    return load_image(shipped_image(name, model), ChipMemory::of(model));
}

void require_board_rates(board::Model model, BitRates rates) {
    const board::Family family = family_of(model);
    const bool is_g474 = family == board::Family::stm32g474;
    const std::uint32_t clock_hz = is_g474 ? board::fdcan_clock_hz : 36'000'000;
    const auto refuse = [&](std::uint32_t rate, std::uint32_t usual) {
        throw UserError{fmt::format(
            "an {} cannot make {} bit/s from its {} MHz; choose a usual rate, such as {}",
            name_of(family), rate, clock_hz / 1'000'000, usual)};
    };
    if (!(is_g474 ? board::fdcan_timing(clock_hz, rates.nominal, board::most_nominal)
                  : board::bit_timing(clock_hz, rates.nominal)))
        refuse(rates.nominal, 250'000);
    if (is_g474 && rates.data != 0 && !board::fdcan_timing(clock_hz, rates.data, board::most_data))
        refuse(rates.data, 2'000'000);
}

bool add_buses(FlashBytes& page, board::Model model, const std::vector<NamedBus>& buses) {
    board::BusTable table{};
    for (std::size_t place = 0; place < buses.size(); ++place) {
        const auto& [name, rates] = buses[place];
        require_board_rates(model, rates);
        board::BusEntry& entry = table.at(place) = {{}, rates.nominal, rates.data};
        name.copy(entry.name.data(), entry.name.size() - 1);
    }
    if (family_of(model) == board::Family::stm32g474) {
        const std::size_t length = page.size();
        page.resize(board::config_room);
        page.resize(board::add_bus_table(page, length, table));
    }
    return !page.empty();
}

}  // namespace liftbench::bench
