#include <algorithm>
#include <cstring>

#include <liftbench/firmware/board/config_page.hpp>

namespace liftbench::board {
namespace {

constexpr std::uint32_t never_us = 0xFFFFFFFF;

struct PageBody {
    std::array<std::uint64_t, 2> landings{};
    std::int32_t floor_height_mm = 0;
    std::array<std::int32_t, 8> ratings{};
    std::uint8_t floors = 0;
    std::uint8_t levelling = 0;
    std::uint8_t instant_stop = 0;
    std::array<std::uint8_t, 5> reserved{};
    std::uint16_t controllers = 0;
    std::uint16_t periods = 0;
};

static_assert(sizeof(PageBody) == 64 && sizeof(ControllerId) == 2);

constexpr std::array rating_fields{&Ratings::fast_mm_s,       &Ratings::slow_mm_s,
                                   &Ratings::level_mm_s,      &Ratings::acceleration_mm_s2,
                                   &Ratings::jerk_mm_s3,      &Ratings::floor_zone_mm,
                                   &Ratings::mark_spacing_mm, &Ratings::capacity_tenth_lb};

constexpr std::size_t length_for(std::size_t controllers, std::size_t periods) {
    return sizeof(PageHead) + sizeof(PageBody) + 2 * controllers + 6 * periods + 4;
}

template <typename Plain>
Plain take(Bytes& bytes) {
    Plain value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes = bytes.subspan(sizeof value);
    return value;
}

template <typename Plain>
Plain peek(Bytes bytes) {
    return take<Plain>(bytes);
}

}  // namespace

std::optional<ConfigPage> ConfigPage::open(Bytes page) {
    if (page.size() < sizeof(PageHead)) return std::nullopt;
    const auto head = peek<PageHead>(page);
    if (head.mark != PageHead::right_mark || head.length < sizeof head + 4 ||
        head.length > page.size())
        return std::nullopt;
    const ConfigPage found{page.first(head.length)};
    if (crc32(page.first(head.length - 4U)) != found.crc()) return std::nullopt;
    return found;
}

std::uint32_t ConfigPage::crc() const { return peek<std::uint32_t>(bytes_.last(4)); }

Identity ConfigPage::identity() const { return peek<PageHead>(bytes_).identity; }

std::size_t ConfigPage::table_size() const {
    const bool has_table = family_of(identity().model) == Family::stm32g474 &&
                           bytes_.size() >= sizeof(PageHead) + sizeof(BusTable) + 4;
    return has_table ? sizeof(BusTable) : 0;
}

bool ConfigPage::is_plantless() const {
    return peek<PageHead>(bytes_).version == PageHead::plantless_version &&
           bytes_.size() == sizeof(PlantlessPage) + table_size() &&
           bytes_[offsetof(PlantlessPage, crc) - 1] == 0;
}

Buses ConfigPage::buses() const {
    const auto name_at = [](const std::uint8_t& first) {
        return reinterpret_cast<const char*>(&first);
    };
    Buses found;
    found.all[0] = {is_plantless() ? name_at(bytes_[offsetof(PlantlessPage, bus_name)]) : "bus",
                    identity().bitrate, 0};
    Bytes table = bytes_.last(table_size() + 4).first(table_size());
    for (std::size_t place = 0; !table.empty(); ++place) {
        const char* const name = name_at(table[0]);
        const auto entry = take<BusEntry>(table);
        if (entry.bitrate == 0 || entry.name.back() != 0) break;
        found.all[place] = {name, entry.bitrate, entry.data_bitrate};
        found.count = place + 1;
    }
    return found;
}

std::optional<firmware::Config> ConfigPage::config(firmware::Arena& arena) const {
    Bytes rest = bytes_;
    const auto head = take<PageHead>(rest);
    if (is_plantless()) return firmware::Config{.node_number = head.identity.number};
    if (head.version != PageHead::lift_version || head.length < length_for(0, 0))
        return std::nullopt;
    const auto body = take<PageBody>(rest);
    if (head.length != length_for(body.controllers, body.periods) + table_size())
        return std::nullopt;

    const auto controllers = arena.create_array<ControllerId>(body.controllers);
    const auto periods = arena.create_array<DeclaredPeriod>(body.periods);
    if (arena.exhausted()) return std::nullopt;
    for (ControllerId& controller : controllers) {
        controller = take<ControllerId>(rest);
        if (index_of(controller.kind) >= controller_types.size()) return std::nullopt;
    }
    for (DeclaredPeriod& declared : periods) {
        declared.id = FrameId::extended(take<std::uint16_t>(rest));
        const auto microseconds = take<std::uint32_t>(rest);
        declared.period = microseconds == never_us ? never : microseconds * 1us;
    }
    firmware::Config config{
        .layout = {body.floors, body.floor_height_mm, body.landings},
        .ratings = {.levelling = body.levelling != 0, .instant_stop = body.instant_stop != 0},
        .controllers = controllers,
        .periods = periods,
        .node_number = head.identity.number};
    for (std::size_t i = 0; i < rating_fields.size(); ++i)
        config.ratings.*rating_fields[i] = body.ratings[i];
    return config;
}

Bytes ConfigPage::write(std::span<std::uint8_t> page, const Identity& identity,
                        const firmware::Config& config) {
    const std::size_t length = length_for(config.controllers.size(), config.periods.size());
    if (length > page.size()) return {};
    std::size_t used = 0;
    const auto put = [&](const auto& value) {
        std::ranges::copy(bytes_of(value), &page[used]);
        used += sizeof value;
    };
    PageBody body{.landings = config.layout.landings,
                  .floor_height_mm = config.layout.floor_height_mm,
                  .floors = static_cast<std::uint8_t>(config.layout.floors),
                  .levelling = static_cast<std::uint8_t>(config.ratings.levelling),
                  .instant_stop = static_cast<std::uint8_t>(config.ratings.instant_stop),
                  .controllers = static_cast<std::uint16_t>(config.controllers.size()),
                  .periods = static_cast<std::uint16_t>(config.periods.size())};
    for (std::size_t i = 0; i < rating_fields.size(); ++i)
        body.ratings[i] = config.ratings.*rating_fields[i];
    put(PageHead{.length = static_cast<std::uint16_t>(length), .identity = identity});
    put(body);
    for (const ControllerId controller : config.controllers) put(controller);
    for (const auto& [id, period] : config.periods) {
        put(static_cast<std::uint16_t>(id.number()));
        put(period == never ? never_us : static_cast<std::uint32_t>(period / 1us));
    }
    put(crc32(page.first(used)));
    return page.first(used);
}

}  // namespace liftbench::board
