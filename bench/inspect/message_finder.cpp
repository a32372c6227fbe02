#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/inspect/message_finder.hpp>
#include <liftbench/can_db/host/candump.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t most_fits_kept = 65536;
constexpr int most_ties_told = 100;
constexpr std::size_t most_names_told = 5;

}  // namespace

const dbc::Message* MessageFinder::find_fit(const KnownBus& bus, FrameId id) {
    if (fits_.size() == most_fits_kept) fits_.clear();
    const auto [entry, fresh] = fits_.try_emplace({&bus, id.raw()});
    if (!fresh) return entry->second;

    const std::vector<const dbc::Message*> fits = bus.database.best_fits(id);
    if (fits.size() > 1 && ++ties_told_ <= most_ties_told) {
        std::vector<std::string> names;
        for (const dbc::Message* message :
             std::span{fits}.first(std::min(fits.size(), most_names_told)))
            names.push_back(fmt::format("{} ({})", message->name, hex_id(message->id)));
        tell_(fmt::format(
            "{} is not decoded, since by their addresses {} messages fit it equally well: {}",
            hex_id(id), fits.size(), fmt::join(names, ", ")));
    }
    if (fits.empty()) suggest_j1939(channel_, id);
    return entry->second = fits.size() == 1 ? fits.front() : nullptr;
}

void MessageFinder::suggest_j1939(std::string_view channel, FrameId id) {
    const KnownBus& bus = bus_of(channel);
    if (!bus.from_files || !bus.database.would_fit_as_j1939(id) ||
        std::exchange(j1939_suggested_, true))
        return;
    tell_(fmt::format(
        "{} is not decoded, but has the PGN of a message; if this bus is J1939, give --j1939",
        hex_id(id)));
}

}  // namespace liftbench::bench
