#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/hunt/trial.hpp>
#include <liftbench/bench/results/checksum.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench::hunt {
namespace {

constexpr auto incidental_words = std::to_array<std::string_view>(
    {"front", "back", "left", "right", "up", "down", "above", "below", "upper", "lower", "stop",
     "level", "slow", "fast", "s",     "ms", "us",   "ns",    "the",   "car",   "floor"});

/// Of a message's name only the type counts.
std::string telling_words(std::string_view text) {
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    std::string words;
    for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();) {
        const auto end = std::find_if_not(at, text.end(), is_letter);
        const std::string word = lower({at, end});
        if (std::ranges::count(incidental_words, word) == 0) words += " " + word;
        at = end;
    }
    return words;
}

bool fits(const Action& action, const Envelope& envelope) {
    if (action.allowance >= envelope.entries.size()) return false;
    const EnvelopeEntry& allowance = envelope.entries[action.allowance];
    const bool amount_fits =
        allowance.is_person()
            ? action.amount >= 0 && std::cmp_less(action.amount, allowance.parts.size())
            : action.amount >= -allowance.most && action.amount <= allowance.most;
    return amount_fits && action.part < allowance.parts.size() &&
           (action.groups & ~all_groups(allowance)) == 0 &&
           index_of(action.aim) < moment_names.size() && action.time >= Time{0} &&
           action.time <= longest_run && action.offset >= Duration{0} &&
           action.offset <= longest_run && action.length >= Duration{0} &&
           (action.length <= longest_run || action.length == never);
}

}  // namespace

std::string RunFailure::signature() const {
    // The place differs between an envelope and its scenarios, and the condition does not.
    if (monitor == "always") return monitor + detail.substr(detail.rfind(": ") + 1);
    // After the first line comes a backtrace, whose innermost call tells crashes apart.
    const std::size_t line_end = std::min(detail.find('\n'), detail.size());
    const std::string first = detail.substr(0, line_end);
    const std::string call{
        trim(detail.substr(line_end, detail.find('\n', line_end + 1) - line_end))};
    return monitor + telling_words(first.substr(0, first.find(", leaving "))) +
           telling_words(call.substr(0, call.find(" at ")));
}

std::string RunFailure::name() const { return monitor + "-" + checksum(signature()).substr(0, 6); }

bool fits(const Trial& trial, const Envelope& envelope) {
    return trial.actions.size() <= Trial::most_actions && trial.end >= Time{0} &&
           trial.end <= longest_run && trial.start_mm >= 0 &&
           std::ranges::all_of(trial.actions,
                               [&](const Action& action) { return fits(action, envelope); });
}

std::uint64_t all_groups(const EnvelopeEntry& allowance) {
    return allowance.groups.empty() ? 0 : UINT64_MAX >> (64 - allowance.groups.size());
}

}  // namespace liftbench::bench::hunt
