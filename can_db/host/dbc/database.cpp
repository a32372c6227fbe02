#include <utility>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/j1939.hpp>

namespace liftbench::dbc {
namespace {

/// A GMLAN ID is 3 bits of priority, 13 of parameter ID, and 13 of source. This key is no PGN.
std::uint32_t gmlan_group(FrameId id) { return 1U << 20 | (id.number() >> 13 & 0x1FFF); }

/// An address that is the frame's own fits best, then one that stands for any, then another.
int address_fit(std::uint32_t declared, std::uint32_t seen, bool stands_for_any) {
    return declared == seen ? 3 : stands_for_any ? 2 : 0;
}

int fit(const Message& message, FrameId id) {
    if (message.gmlan) {
        const std::uint32_t source = message.id.number() & 0x1FFF;
        return address_fit(source, id.number() & 0x1FFF, source == 0);
    }
    const std::uint8_t source = j1939::source_of(message.id);
    const std::uint8_t destination = j1939::destination_of(message.id);
    return address_fit(source, j1939::source_of(id), source >= j1939::null_address) +
           address_fit(destination, j1939::destination_of(id), destination >= j1939::null_address);
}

constexpr std::size_t shortcut_of(FrameId id) { return id.raw() * 0x9E3779B1U >> 20; }

}  // namespace

void Database::add(Message message) {
    for (Signal& signal : message.signals)
        signal.decimal = decimal_scale(signal.factor, signal.offset);
    const Message* earlier = find_exact(message.id);
    const bool listed =
        earlier != nullptr && earlier->j1939 == message.j1939 && earlier->gmlan == message.gmlan;
    if ((message.j1939 || message.gmlan) && !listed) {
        by_group_[message.gmlan ? gmlan_group(message.id) : j1939::group_of(message.id)].push_back(
            message.id.raw());
    } else if (message.id.is_extended() && !listed) {
        undeclared_groups_.insert(j1939::group_of(message.id));
    }
    has_j1939_ = has_j1939_ || message.j1939;
    by_id_[message.id.raw()] = messages_.size();
    shortcuts_[shortcut_of(message.id)] = static_cast<std::uint32_t>(messages_.size());
    by_name_[message.name] = messages_.size();

    messages_.push_back(std::move(message));
}

void Database::merge(const Database& other) {
    for (const Message& message : other.messages_) add(message);
    if (other.bitrate) bitrate = other.bitrate;
    if (other.data_bitrate) data_bitrate = other.data_bitrate;
}

const Message* Database::find(FrameId id) const {
    if (const Message* exact = find_exact(id)) return exact;
    const std::vector<const Message*> fits = best_fits(id);
    return fits.size() == 1 ? fits.front() : nullptr;
}

const Message* Database::find_exact(FrameId id) const {
    const std::size_t likely = shortcuts_[shortcut_of(id)];
    if (likely < messages_.size() && messages_[likely].id == id) return &messages_[likely];
    if (!id.valid()) return nullptr;
    id = id.is_extended() ? FrameId::extended(id.number()) : FrameId::standard(id.number());
    const auto exact = by_id_.find(id.raw());
    return exact == by_id_.end() ? nullptr : &messages_[exact->second];
}

std::vector<const Message*> Database::best_fits(FrameId id) const {
    if (!id.valid() || !id.is_extended()) return {};
    auto group = by_group_.find(j1939::group_of(id));
    if (group == by_group_.end()) group = by_group_.find(gmlan_group(id));
    if (group == by_group_.end()) return {};
    std::vector<const Message*> fits;
    int best = 0;
    for (const std::uint32_t raw : group->second) {
        const Message& message = messages_[by_id_.at(raw)];
        const int score = fit(message, id);
        if (score < best || (!message.j1939 && !message.gmlan)) continue;
        if (std::exchange(best, score) < score) fits.clear();
        fits.push_back(&message);
    }
    return fits;
}

bool Database::would_fit_as_j1939(FrameId id) const {
    return id.valid() && id.is_extended() && undeclared_groups_.contains(j1939::group_of(id));
}

const Message* Database::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &messages_[found->second];
}

}  // namespace liftbench::dbc
