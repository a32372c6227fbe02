#include <liftbench/plant/sim/channels/detail.hpp>

namespace liftbench::sim {

ChannelError::ChannelError(std::string_view channel, const std::string& cause)
    : Error{"channel \"" + std::string{channel} + "\": " + cause} {}

std::vector<std::string> Channels::names() const {
    std::vector<std::string> names;
    names.reserve(channels_.size());
    for (const auto& [name, channel] : channels_) names.push_back(name);
    return names;
}

namespace detail {

std::shared_ptr<Channel> Channel::named(Channels& channels, std::string_view name,
                                        const DataType* type) {
    std::shared_ptr<Channel>& channel = channels.channels_[std::string{name}];
    if (!channel) {
        channel = std::make_shared<Channel>();
        channel->name = name;
    }
    if (type == nullptr) return channel;
    if (channel->type_ == nullptr) {
        channel->type_ = type;
        while (channel->type_->base != nullptr) channel->type_ = channel->type_->base;
    }
    if (!type->is(*channel->type_)) {
        throw WrongType{name, "it carries " + channel->type_->name() + ", and " + type->name() +
                                  " neither is that nor names it as a ChannelBase"};
    }
    return channel;
}

void Channel::add(const std::shared_ptr<Entry>& entry) {
    if (!entries.empty()) {
        const Entry& first = *entries.begin()->second;
        if (first.sole || entry->sole) {
            entry->refusal = "entry " + std::to_string(first.info.number) + " was there, and " +
                             (first.sole ? "its" : "this token's") + " arity allows only one";
            return;
        }
    }
    entry->open = true;
    entry->info.number = next_number_++;
    entries.emplace(entry->info.number, entry.get());

    std::vector<std::shared_ptr<Reader>> turned_valid;
    for (Reader* reader : readers) {
        const bool was_valid = reader->valid();
        reader->offer(entry);
        if (!was_valid && reader->valid() && reader->when_valid) {
            turned_valid.push_back(reader->shared_from_this());
        }
    }
    const auto called = announce({entry->info, true});
    for (const auto& reader : turned_valid) {
        // A copy, since the callback may replace itself.
        if (reader->is_open()) std::function{reader->when_valid}();
    }
    for (const auto& watch : called) watch->deliver();
}

void Channel::remove(Entry& entry) {
    entries.erase(entry.info.number);
    for (Cursor* cursor : std::vector{entry.cursors}) cursor->reader->entry_closed(*cursor);
    for (const auto& watch : announce({entry.info, false})) watch->deliver();
}

std::vector<std::shared_ptr<Watch>> Channel::announce(const EntryChange& change) {
    std::vector<std::shared_ptr<Watch>> called;
    for (Watch* watch : watches) {
        watch->changes.push_back(change);
        if (watch->callback) called.push_back(watch->shared_from_this());
    }
    return called;
}

}  // namespace detail
}  // namespace liftbench::sim
