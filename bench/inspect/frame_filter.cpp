#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/inspect/frame_filter.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/j1939.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// Past this many remembered frames, all are forgotten, and each shows once more.
constexpr std::size_t most_remembered = 65536;

}  // namespace

std::optional<std::uint32_t> id_number(std::string_view pattern) {
    return to_number(without_0x(pattern), 16);
}

FrameFilter::FrameFilter(const std::vector<const dbc::Database*>& databases,
                         const std::vector<std::string>& only, bool changes)
    : all_{only.empty()}, changes_{changes} {
    for (const std::string& pattern : only) {
        std::vector<std::string> others;
        bool found = false;
        for (const dbc::Database* database : databases) {
            for (const dbc::Message& message : database->messages()) {
                if (matches(pattern, message.name)) {
                    messages_.insert(&message);
                    found = true;
                } else {
                    others.push_back(message.name);
                }
            }
        }
        if (found) continue;
        if (is_word(pattern, "error")) {
            errors_ = true;
        } else if (const std::optional<std::uint32_t> number = id_number(pattern)) {
            numbers_.insert(*number);
            // The ID of a J1939 message from any source stands for all its senders.
            for (const dbc::Database* database : databases) {
                const dbc::Message* message = database->find_exact(FrameId::extended(*number));
                if (message != nullptr && j1939::source_of(message->id) >= j1939::null_address)
                    messages_.insert(message);
            }
        } else {
            throw InputError{{"--only"},
                             fmt::format("no message is called {}; {}", quote(pattern),
                                         suggest(pattern, others))};
        }
    }
}

bool FrameFilter::is_change(const LogFrame& frame, dbc::Bytes data, const dbc::Message* message) {
    std::uint64_t page = 0;
    if (message != nullptr) {
        const auto outermost =
            std::ranges::find_if(message->signals, [&](const dbc::Signal& signal) {
                return signal.selects && !signal.multiplexer &&
                       signal.bytes_needed() <= data.size();
            });
        if (outermost != message->signals.end()) page = raw_bits(*outermost, data);
    }
    if (latest_.size() > most_remembered) latest_.clear();
    const auto [entry, fresh] = latest_.try_emplace({frame.channel.data(), frame.id.raw(), page});
    if (!fresh && std::ranges::equal(entry->second, data)) return false;
    entry->second.assign(data.begin(), data.end());
    return true;
}

}  // namespace liftbench::bench
