#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/inspect/frame_filter.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// Past this many remembered frames, all are forgotten, and each shows once more.
constexpr std::size_t most_remembered = 65536;

}  // namespace

std::optional<std::uint32_t> id_number(std::string_view pattern) {
    if (is_word(pattern.substr(0, 2), "0x")) pattern.remove_prefix(2);
    return to_number(pattern, 16);
}

FrameFilter::FrameFilter(const dbc::Database& database, const std::vector<std::string>& only,
                         bool changes)
    : all_{only.empty()}, changes_{changes} {
    for (const std::string& pattern : only) {
        std::vector<std::string> others;
        for (const dbc::Message& message : database.messages()) {
            if (matches(pattern, message.name)) {
                messages_.insert(&message);
            } else {
                others.push_back(message.name);
            }
        }
        if (others.size() < database.messages().size()) continue;
        if (is_word(pattern, "error")) {
            errors_ = true;
        } else if (const std::optional<std::uint32_t> number = id_number(pattern)) {
            numbers_.insert(*number);
        } else {
            throw InputError{{"--only"},
                             fmt::format("no message is called {}; {}", quote(pattern),
                                         suggest(pattern, others))};
        }
    }
}

bool FrameFilter::passes(const LogFrame& frame, const dbc::Message* message) {
    if (frame.is_error()) return all_ || errors_;
    if (!all_ && !messages_.contains(message) && !numbers_.contains(frame.id.number()))
        return false;
    return !changes_ || is_change(frame, message);
}

bool FrameFilter::is_change(const LogFrame& frame, const dbc::Message* message) {
    std::uint64_t page = 0;
    if (message != nullptr) {
        const auto outermost =
            std::ranges::find_if(message->signals, [&](const dbc::Signal& signal) {
                return signal.selects && !signal.multiplexer &&
                       signal.bytes_needed() <= frame.bytes().size();
            });
        if (outermost != message->signals.end()) page = raw_bits(*outermost, frame.bytes());
    }
    if (latest_.size() > most_remembered) latest_.clear();
    const auto [entry, fresh] = latest_.try_emplace({frame.channel.data(), frame.id.raw(), page});
    if (!fresh && std::ranges::equal(entry->second, frame.bytes())) return false;
    entry->second.assign(frame.bytes().begin(), frame.bytes().end());
    return true;
}

}  // namespace liftbench::bench
