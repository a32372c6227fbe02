#include "first_checks.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {
namespace {

bool is_plain_word(const std::string& name) {
    return std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
           std::ranges::all_of(name,
                               [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

/// Whether a step can name the message without quotes, and mean no other.
bool is_easy_to_name(const MessageInfo& message, const DbcNode& node) {
    return message.fits_a_frame() && is_plain_word(message.name) &&
           std::ranges::count_if(node.all(), [&](const MessageInfo* other) {
               return lower(other->name) == lower(message.name);
           }) == 1;
}

/// `set` refuses such a signal once a bench file has declared it as what it is.
bool seems_counter_or_checksum(const dbc::Signal& signal) {
    constexpr auto words = std::to_array<std::string_view>(
        {"alive", "check", "chk", "cnt", "count", "crc", "sum", "rolling", "_bz", "parity"});
    const std::string name = lower(signal.name);
    return std::ranges::any_of(
        words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

/// A value that `set` takes for the signal, other than its start value. Empty if there is none.
std::string other_value(const MessageInfo& message, const dbc::Signal& signal) {
    if (!is_plain_word(signal.name) || signal.multiplexer || signal.selects || signal.bits > 32 ||
        signal.type == dbc::Signal::Type::floating || !signal.decimal || signal.factor == 0 ||
        signal.bytes_needed() > message.length || seems_counter_or_checksum(signal))
        return "";
    const double start = dbc::physical_of(signal, dbc::start_value(signal));
    for (const double value : {start + signal.factor, start - signal.factor}) {
        const std::optional<dbc::Raw> raw = dbc::raw_of_physical(signal, value);
        if (!raw || !dbc::is_allowed(signal, *raw)) continue;
        dbc::Page page{};
        dbc::write_raw(signal, page, *raw);
        std::string text;
        dbc::append_value(text, signal, page, dbc::Digits::plain);
        // Three decimals might be taken for thousands.
        if (text.find('.') == std::string::npos || text.size() - text.find('.') < 4) return text;
    }
    return "";
}

void add_setting(const DbcNode& node, FirstChecks& checks) {
    for (const MessageInfo& message : node.received) {
        // A message that this node could send has no simulated sender.
        if (!is_easy_to_name(message, node) || std::ranges::count(message.senders, node.name) > 0)
            continue;
        for (const dbc::Signal& signal : message.signals) {
            const std::string value = other_value(message, signal);
            if (value.empty()) continue;
            const std::string setting = fmt::format("{} {}={}", message.name, signal.name, value);
            checks.steps += fmt::format("  - set: {}\n", setting);
            checks.statements += fmt::format("    bench.set(\"{}\")\n", setting);
            return;
        }
    }
}

Duration time_for_three(const MessageInfo& message) {
    return message.periodic() && message.fits_a_frame()
               ? message.sending.start_delay + 3 * message.period
               : Duration{0};
}

std::int64_t whole_seconds(Duration time) {
    return std::chrono::ceil<std::chrono::seconds>(time).count();
}

void add_expectation(const DbcNode& node, FirstChecks& checks) {
    const MessageInfo* soonest = nullptr;
    for (const MessageInfo& message : node.sent) {
        if (!message.periodic() || !is_easy_to_name(message, node)) continue;
        if (soonest == nullptr || time_for_three(message) < time_for_three(*soonest))
            soonest = &message;
    }
    if (soonest == nullptr) return;
    const std::int64_t seconds = whole_seconds(time_for_three(*soonest));
    const std::string condition = fmt::format("count(bus.{}) >= 2", soonest->name);
    checks.steps += fmt::format("  - {{expect: {}, within: {}s}}\n", condition, seconds);
    checks.statements += fmt::format("    bench.expect(\"{}\", within={})\n", condition, seconds);
}

}  // namespace

FirstChecks first_checks(const DbcNode& node) {
    FirstChecks checks;
    add_setting(node, checks);
    add_expectation(node, checks);
    // `bus-contract` gives a node a second to start.
    Duration longest = 1s;
    for (const MessageInfo& message : node.sent)
        longest = std::max(longest, time_for_three(message));
    const std::int64_t seconds = whole_seconds(std::min<Duration>(longest, 1min)) + 1;
    checks.steps += fmt::format("  - wait: {}s\n", seconds);
    checks.statements += fmt::format("    bench.wait({})\n", seconds);
    return checks;
}

}  // namespace liftbench::cli
