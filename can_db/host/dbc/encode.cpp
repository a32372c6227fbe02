#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include <boost/multiprecision/cpp_int.hpp>

#include <liftbench/can_db/host/dbc/encode.hpp>
#include <liftbench/can_db/host/dbc/statement.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::dbc {
namespace {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

/// The values of a page's multiplexers, by their places.
using Selection = std::map<std::size_t, std::uint64_t>;

/// Writes `count` bits, up to 64, from the signal's bit of weight 2^`low` upward.
void put_bits(const Signal& signal, std::span<std::uint8_t> data, std::size_t low,
              std::size_t count, std::uint64_t value) {
    for (std::size_t done = 0; done < count;) {
        const std::size_t place = signal.big_endian
                                      ? signal.first_bit + signal.bits - 1 - low - done
                                      : signal.first_bit + low + done;
        const std::size_t shift = signal.big_endian ? 7 - place % 8 : place % 8;
        const std::size_t size = std::min(8 - shift, count - done);
        const std::uint64_t mask = ((std::uint64_t{1} << size) - 1) << shift;
        data[place / 8] =
            static_cast<std::uint8_t>((data[place / 8] & ~mask) | (value >> done << shift & mask));
        done += size;
    }
}

std::size_t bits_in_word(const Signal& signal, std::size_t word) {
    return std::min<std::size_t>(signal.bits - std::min(signal.bits, 64 * word), 64);
}

std::optional<Raw> raw_of_whole(const Signal& signal, BigInteger value) {
    const BigInteger values = BigInteger{1} << signal.bits;
    const BigInteger least = signal.type == Signal::Type::signed_integer ? -values / 2 : 0;
    if (value < least || value >= least + values) return std::nullopt;
    if (value < 0) value += values;
    Raw raw{};
    for (std::uint64_t& word : raw) {
        word = static_cast<std::uint64_t>(value & UINT64_MAX);
        value >>= 64;
    }
    return raw;
}

std::optional<Raw> raw_of_number(const Signal& signal, double number) {
    if (signal.type != Signal::Type::floating) {
        if (!std::isfinite(number)) return std::nullopt;
        return raw_of_whole(signal, BigInteger{std::round(number)});
    }
    if (signal.bits == 64) return Raw{std::bit_cast<std::uint64_t>(number)};
    if (std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max())
        return std::nullopt;
    return Raw{std::bit_cast<std::uint32_t>(static_cast<float>(number))};
}

/// Files write -1 for an unsigned signal's highest value, and 255 for a signed one's -1.
std::optional<Raw> raw_of_attribute(const Signal& signal, const std::string& text) {
    if (text.empty()) return std::nullopt;
    if (signal.type != Signal::Type::floating) {
        if (const std::optional<Raw> exact = raw_of_digits(signal, text)) return exact;
        if (const std::optional<std::uint64_t> whole = to_whole(text))
            return raw_of_integer(signal, static_cast<std::int64_t>(*whole));
    }
    return raw_of_number(signal, to_double(text).value_or(0));
}

Signal::Limits ordered(double one, double other) {
    return {std::min(one, other), std::max(one, other)};
}

Page page_with(const Signal& signal, const Raw& raw) {
    Page page{};
    write_raw(signal, page, raw);
    return page;
}

/// Half a step is allowed, since limits are often rounded, and more for a float's own rounding.
bool within_limits(const Signal& signal, double value) {
    if (!signal.limits) return true;
    const auto [least, most] = *signal.limits;
    const auto slack = [&](double limit) {
        return signal.type == Signal::Type::floating
                   ? std::abs(limit) * 1e-6
                   : std::abs(signal.factor) / 2 * 0.999 + std::abs(limit) * 1e-14;
    };
    return value >= least - slack(least) && value <= most + slack(most);
}

bool selects_signal(const Signal& signal, std::uint64_t value) {
    return std::ranges::any_of(signal.cases, [&](Signal::Range range) {
        return range.first <= value && value <= range.last;
    });
}

/// The multiplexers' values that put a signal on a page, if the pinned ones allow any.
std::optional<Selection> selection_for(const Message& message, const Signal& signal,
                                       Selection selection) {
    for (const Signal* inner = &signal; inner->multiplexer;) {
        const std::size_t outer = inner->multiplexer.value_or(0);
        const std::uint64_t value =
            selection.try_emplace(outer, inner->cases[0].first).first->second;
        const Signal& selector = message.signals[outer];
        if (!selects_signal(*inner, value) || (selector.bits < 64 && value >> selector.bits != 0))
            return std::nullopt;
        inner = &selector;
    }
    return selection;
}

std::size_t depth_of(const Message& message, const Signal& signal) {
    std::size_t depth = 0;
    for (auto outer = signal.multiplexer; outer; outer = message.signals[*outer].multiplexer)
        ++depth;
    return depth;
}

class PageBuilder {
public:
    PageBuilder(const Message& message, std::span<const Assignment> assignments)
        : message_{message}, assignments_{assignments} {
        for (std::size_t place = 0; place < message.signals.size(); ++place) {
            const Signal& signal = message.signals[place];
            if (signal.bytes_needed() > message.length) continue;
            starts_.push_back({place, start_value(signal)});
            if (signal.multiplexer)
                first_cases_.try_emplace(*signal.multiplexer, signal.cases[0].first);
        }
        std::ranges::stable_sort(starts_, {}, [&](const Assignment& each) {
            return depth_of(message, message.signals[each.signal]);
        });
    }

    Page build(const Selection& selection) const {
        Page page{};
        const std::span data = std::span{page}.first(message_.length);
        const auto write = [&](const Assignment& each, bool selectors) {
            const Signal& signal = message_.signals[each.signal];
            if (signal.selects != selectors ||
                presence(message_, signal, data) != Presence::present)
                return;
            write_raw(signal, data, selectors ? selector_value(each, selection) : each.raw);
        };
        // Multiplexers go first to select the others, and last in case one of those overlaps them.
        for (const Assignment& each : starts_) write(each, true);
        for (const Assignment& each : starts_) write(each, false);
        for (const Assignment& each : assignments_) write(each, false);
        for (const Assignment& each : starts_) write(each, true);
        return page;
    }

private:
    Raw selector_value(const Assignment& start, const Selection& selection) const {
        for (const Selection* values : {&selection, &first_cases_}) {
            if (const auto found = values->find(start.signal); found != values->end())
                return {found->second};
        }
        return start.raw;
    }

    const Message& message_;
    std::span<const Assignment> assignments_;
    std::vector<Assignment> starts_;  // outer signals first
    Selection first_cases_;
};

}  // namespace

std::uint64_t nearest_bits(const Signal& signal, double number) {
    if (signal.type == Signal::Type::floating) {
        if (signal.bits == 64) return std::bit_cast<std::uint64_t>(number);
        constexpr double most = std::numeric_limits<float>::max();
        return std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(number, -most, most)));
    }
    const std::uint64_t all = UINT64_MAX >> (64 - signal.bits);
    const double whole = std::round(number);
    if (signal.type == Signal::Type::unsigned_integer) {
        if (whole <= 0) return 0;
        return whole >= static_cast<double>(all) ? all : static_cast<std::uint64_t>(whole);
    }
    const std::uint64_t highest = all >> 1;
    if (whole >= static_cast<double>(highest)) return highest;
    if (whole <= -static_cast<double>(highest + 1)) return highest + 1;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) & all;
}

void set_raw_value(const Signal& signal, std::span<std::uint8_t> data, std::int64_t raw) {
    if (signal.bits > 64) return write_raw(signal, data, raw_of_integer(signal, raw));
    put_bits(signal, data, 0, signal.bits, static_cast<std::uint64_t>(raw));
}

void write_raw(const Signal& signal, std::span<std::uint8_t> data, const Raw& raw) {
    for (std::size_t word = 0; 64 * word < signal.bits; ++word)
        put_bits(signal, data, 64 * word, bits_in_word(signal, word), raw.at(word));
}

Raw read_raw(const Signal& signal, Bytes data) {
    Raw raw{};
    for (std::size_t word = 0; 64 * word < signal.bits; ++word)
        raw.at(word) = bits_of(signal, data, 64 * word, bits_in_word(signal, word));
    return raw;
}

Raw raw_of_integer(const Signal& signal, std::int64_t raw) {
    Raw words{};
    for (std::size_t word = 0; word < words.size() && 64 * word < signal.bits; ++word) {
        words[word] = static_cast<std::uint64_t>(word == 0 ? raw : raw >> 63) &
                      UINT64_MAX >> (64 - bits_in_word(signal, word));
    }
    return words;
}

std::optional<Raw> raw_of_physical(const Signal& signal, double physical) {
    if (signal.factor == 0) return physical == signal.offset ? std::optional{Raw{}} : std::nullopt;
    return raw_of_number(signal, to_raw(signal, physical));
}

std::optional<Raw> raw_of_digits(const Signal& signal, std::string_view text) {
    constexpr std::size_t most_digits = 200;
    const bool negative = text.starts_with('-');
    std::string digits = lower(text.substr(negative || text.starts_with('+') ? 1 : 0));
    const bool hex = digits.starts_with("0x");
    digits.erase(0, hex ? 2 : 0);
    if (digits.empty() || digits.size() > most_digits ||
        digits.find_first_not_of(hex ? "0123456789abcdef" : "0123456789") != std::string::npos)
        return std::nullopt;
    // The library would take a leading zero for the mark of an octal number.
    digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
    const BigInteger size{hex ? "0x" + digits : digits};
    return raw_of_whole(signal, negative ? -size : size);
}

std::optional<Raw> raw_of_label(const Signal& signal, std::int64_t key) {
    if (signal.type == Signal::Type::floating)
        return raw_of_number(signal, static_cast<double>(key));
    const bool fits =
        signal.bits >= 64 || key >> signal.bits == 0 || key >> (signal.bits - 1) == -1;
    return fits ? std::optional{raw_of_integer(signal, key)} : std::nullopt;
}

double physical_of(const Signal& signal, const Raw& raw) {
    return physical_value(signal, page_with(signal, raw));
}

Raw on_ramp(const Signal& signal, double from, const Raw& to, Duration elapsed, Duration length) {
    if (elapsed >= length) return to;
    const double share = static_cast<double>(elapsed.count()) / static_cast<double>(length.count());
    return raw_of_physical(signal, from + (physical_of(signal, to) - from) * share).value_or(to);
}

Signal::Limits span_of(const Signal& signal) {
    const double values = std::ldexp(1, static_cast<int>(signal.bits));
    double least = signal.type == Signal::Type::signed_integer ? -values / 2 : 0;
    double most = least + values - 1;
    if (signal.type == Signal::Type::floating) {
        most = signal.bits == 32 ? std::numeric_limits<float>::max()
                                 : std::numeric_limits<double>::max();
        least = -most;
    }
    return ordered(least * signal.factor + signal.offset, most * signal.factor + signal.offset);
}

Signal::Limits range_of(const Signal& signal) {
    const Signal::Limits span = span_of(signal);
    const Signal::Limits limits = signal.limits.value_or(span);
    const Signal::Limits both{std::max(span.least, limits.least), std::min(span.most, limits.most)};
    return both.least <= both.most ? both : span;
}

Raw start_value(const Signal& signal) {
    if (const std::optional<Raw> given = raw_of_attribute(signal, signal.start)) return *given;
    if (!signal.limits || within_limits(signal, signal.offset) ||
        (signal.labels && signal.labels->contains(0)))
        return {};
    const double nearest = std::clamp(signal.offset, signal.limits->least, signal.limits->most);
    return raw_of_physical(signal, nearest).value_or(Raw{});
}

Raw inactive_value(const Signal& signal) {
    return raw_of_attribute(signal, signal.inactive).value_or(Raw{});
}

bool is_allowed(const Signal& signal, const Raw& raw) {
    if (!signal.limits) return true;
    const Page page = page_with(signal, raw);
    return within_limits(signal, physical_value(signal, page)) || label(signal, page) != nullptr ||
           raw == start_value(signal);
}

std::vector<Page> pages_of(const Message& message, std::span<const Assignment> assignments) {
    Selection pinned;
    for (const Assignment& each : assignments) {
        if (message.signals[each.signal].selects) pinned[each.signal] = each.raw[0];
    }
    std::set<Selection> selections;
    for (const Signal& signal : message.signals) {
        if (!signal.multiplexer || signal.bytes_needed() > message.length) continue;
        if (const auto selection = selection_for(message, signal, pinned))
            selections.insert(*selection);
    }
    if (selections.empty()) selections.insert(pinned);

    const PageBuilder builder{message, assignments};
    std::vector<Page> pages;
    std::set<Page> built;
    for (const Selection& selection : selections) {
        const Page page = builder.build(selection);
        if (built.insert(page).second) pages.push_back(page);
    }
    return pages;
}

}  // namespace liftbench::dbc
