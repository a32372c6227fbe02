#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <liftbench/bench/hunt/coverage.hpp>
#include <liftbench/bench/monitors/monitor_names.hpp>

namespace liftbench::bench::hunt {
namespace {

using Test = std::pair<std::string_view, Moment>;

/// The other monitors judge all the time, and count once a run.
constexpr auto tests = std::to_array<Test>({{"hoistway-limit", Moment::end_floor},
                                            {"overspeed", Moment::full_speed},
                                            {"door-open-off-landing", Moment::door_opening},
                                            {"moving-door-open", Moment::departure},
                                            {"moving-overloaded", Moment::overload},
                                            {"reversal-ignored", Moment::reversal},
                                            {"drive-sequence", Moment::slowing},
                                            {"all-delivered", Moment::boarding},
                                            {"stop-without-call", Moment::arrival},
                                            {"open-without-call", Moment::door_opening},
                                            {"lantern", Moment::door_open},
                                            {"indicator", Moment::door_opening},
                                            {"call-lamp", Moment::call},
                                            {"use-fast", Moment::departure},
                                            {"nudge-after-reversal", Moment::door_closing},
                                            {"levelling", Moment::levelling},
                                            {"call-served", Moment::call}});

/// What is no monitor, such as `always`, has this place in a hunt's files. Monitors go round it.
constexpr std::size_t place_of_others = 19;

std::size_t place_of(std::string_view monitor, Severity severity) {
    const std::vector<std::string_view> monitors = all_monitors();
    const auto found = std::ranges::find(monitors, monitor);
    auto place = static_cast<std::size_t>(found - monitors.begin());
    if (place >= place_of_others) place = found == monitors.end() ? place_of_others : place + 1;
    return 2 * place + index_of(severity);
}

}  // namespace

Coverage::Coverage(const Envelope& envelope) : counts_(entries_at + 2 * envelope.entries.size()) {
    static_assert(moment_names.size() <= landings_at);
    static_assert(2 * (safety_monitors.size() + service_monitors.size() + 1) <=
                  entries_at - monitors_at);
}

void Coverage::count(Moments begun) {
    for (; begun != 0; begun &= begun - 1)
        ++counts_[static_cast<std::size_t>(std::countr_zero(begun))];
}

void Coverage::count(const Violation& violation) {
    ++counts_[monitors_at + place_of(violation.monitor, violation.severity)];
}

std::uint64_t Coverage::of(std::string_view monitor, Severity severity) const {
    return counts_[monitors_at + place_of(monitor, severity)];
}

void Coverage::add(const Coverage& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) {
        const bool is_set = i >= entries_at && (i - entries_at) % 2 == 1;
        counts_[i] = is_set ? counts_[i] | other.counts_[i] : counts_[i] + other.counts_[i];
    }
}

bool Seen::add(std::uint64_t combination) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t hash =
        ((combination ^ combination >> 29) * golden_ratio >> 32) % (8 * bytes);
    char& byte = bits[hash / 8];
    return std::exchange(byte, static_cast<char>(byte | 1 << hash % 8)) != byte;
}

std::vector<std::string_view> all_monitors() {
    std::vector<std::string_view> monitors{safety_monitors.begin(), safety_monitors.end()};
    monitors.insert(monitors.end(), service_monitors.begin(), service_monitors.end());
    return monitors;
}

Moment test_of(std::string_view monitor) {
    const auto* test = std::ranges::find(tests, monitor, &Test::first);
    return test == tests.end() ? Moment::any : test->second;
}

}  // namespace liftbench::bench::hunt
