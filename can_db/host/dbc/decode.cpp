#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/decode.hpp>

namespace liftbench::dbc {
namespace {

/// Up to here a double holds every whole number.
constexpr double exact_limit = 0x1p53;

bool is_negative(const Signal& signal, Bytes data) {
    return signal.type == Signal::Type::signed_integer &&
           bits_of(signal, data, signal.bits - 1, 1) != 0;
}

std::int64_t sign_extended(const Signal& signal, Bytes data) {
    const std::uint64_t raw = raw_bits(signal, data);
    const bool extend = signal.bits < 64 && is_negative(signal, data);
    return static_cast<std::int64_t>(extend ? raw | ~std::uint64_t{0} << signal.bits : raw);
}

/// Long multiplication, for a whole number of any width.
std::string wide_decimal(const Signal& signal, Bytes data) {
    constexpr std::uint32_t base = 1'000'000'000;
    std::vector<std::uint32_t> limbs{0};
    const auto push = [&](std::uint32_t times, std::uint32_t carry) {
        for (std::uint32_t& limb : limbs) {
            const std::uint32_t sum = limb * times + carry;
            limb = sum % base;
            carry = sum / base;
        }
        if (carry != 0) limbs.push_back(carry);
    };
    const bool negative = is_negative(signal, data);
    for (std::size_t bit = signal.bits; bit-- > 0;)
        push(2, (bits_of(signal, data, bit, 1) != 0) != negative ? 1 : 0);
    if (negative) push(1, 1);
    return fmt::format("{}{}{:09}", negative ? "-" : "", limbs.back(),
                       fmt::join(limbs.rbegin() + 1, limbs.rend(), ""));
}

bool is_whole(double value) { return std::abs(value) < exact_limit && value == std::trunc(value); }

template <typename... Arguments>
void append_chars(std::string& text, Arguments... arguments) {
    std::array<char, 32> chars{};
    text += std::string_view{
        chars.data(), std::to_chars(chars.data(), chars.data() + chars.size(), arguments...).ptr};
}

/// The factor's inverse, if that is whole: 10 for 0.1, and nothing for 0.3.
std::optional<double> whole_inverse(double factor) {
    const double inverse = std::round(1 / factor);
    return inverse >= 1 && 1 / inverse == factor ? std::optional{inverse} : std::nullopt;
}

double scaled(const Signal& signal, double raw) {
    const std::optional<double> divisor = whole_inverse(signal.factor);
    return (divisor ? raw / *divisor : raw * signal.factor) + signal.offset;
}

}  // namespace

std::uint64_t bits_of(const Signal& signal, Bytes data, std::size_t low, std::size_t count) {
    std::uint64_t value = 0;
    for (std::size_t done = 0; done < count;) {
        const std::size_t place = signal.big_endian
                                      ? signal.first_bit + signal.bits - 1 - low - done
                                      : signal.first_bit + low + done;
        const std::size_t shift = signal.big_endian ? 7 - place % 8 : place % 8;
        value |= std::uint64_t{data[place / 8]} >> shift << done;
        done += 8 - shift;
    }
    return count < 64 ? value & ((std::uint64_t{1} << count) - 1) : value;
}

Presence presence(const Message& message, const Signal& signal, Bytes data) {
    for (const Signal* inner = &signal; inner->multiplexer;) {
        const Signal& outer = message.signals[inner->multiplexer.value_or(0)];
        if (outer.bytes_needed() > data.size()) return Presence::unselected;
        const std::uint64_t value = raw_bits(outer, data);
        const auto selected = [&](Signal::Range range) {
            return range.first <= value && value <= range.last;
        };
        if (std::ranges::none_of(inner->cases, selected)) return Presence::unselected;
        inner = &outer;
    }
    return signal.bytes_needed() <= data.size() ? Presence::present : Presence::missing;
}

std::uint64_t raw_bits(const Signal& signal, Bytes data) {
    return bits_of(signal, data, 0, std::min<std::size_t>(signal.bits, 64));
}

const std::string* label(const Signal& signal, Bytes data) {
    if (!signal.labels || signal.bits > 64) return nullptr;
    const Labels& labels = *signal.labels;
    auto found = labels.end();
    if (signal.type == Signal::Type::floating) {
        const double value = raw_number(signal, data);
        if (is_whole(value)) found = labels.find(static_cast<std::int64_t>(value));
    } else {
        // Tables are written both ways, -1 and 255, whether or not the signal has a sign.
        const std::uint64_t raw = raw_bits(signal, data);
        const std::size_t spare = 64 - signal.bits;
        found = labels.find(sign_extended(signal, data));
        if (found == labels.end()) found = labels.find(static_cast<std::int64_t>(raw));
        if (found == labels.end())
            found = labels.find(static_cast<std::int64_t>(raw << spare) >> spare);
    }
    return found == labels.end() ? nullptr : &found->second;
}

void append_value(std::string& text, const Signal& signal, Bytes data, Digits digits) {
    const bool floating = signal.type == Signal::Type::floating;
    if (!floating && signal.factor == 1 && signal.offset == 0) {
        if (signal.bits > 64) {
            text += wide_decimal(signal, data);
        } else if (signal.type == Signal::Type::signed_integer) {
            append_chars(text, sign_extended(signal, data));
        } else {
            append_chars(text, raw_bits(signal, data));
        }
        return;
    }
    if (signal.decimal && signal.bits <= 64 && !floating) {
        const bool negative = is_negative(signal, data);
        const auto raw = static_cast<std::uint64_t>(sign_extended(signal, data));
        return signal.decimal->append(text, negative, negative ? 0 - raw : raw);
    }
    const double raw = raw_number(signal, data);
    if (signal.decimal && is_whole(raw))
        return signal.decimal->append(text, raw < 0, static_cast<std::uint64_t>(std::abs(raw)));
    const double value = raw * signal.factor + signal.offset;
    if (is_whole(value)) {
        append_chars(text, static_cast<std::int64_t>(value));
    } else if (digits == Digits::plain) {
        // An offset that cancels most of the value takes as many good digits with it.
        const double lost = std::log10(std::max(1.0, std::abs(signal.offset / value)));
        const int good =
            (floating && signal.bits == 32 ? 7 : 14) - static_cast<int>(std::min(lost, 20.0));
        append_chars(text, good > 0 ? value : 0.0, std::chars_format::general, std::max(good, 1));
    } else if (std::isfinite(value)) {
        append_chars(text, value);
    } else {
        text += "null";
    }
}

void append_signals(std::string& text, const Message& message, Bytes data) {
    const std::size_t start = text.size();
    std::size_t missing = 0;
    for (const Signal& signal : message.signals) {
        const Presence state = presence(message, signal, data);
        missing += state == Presence::missing ? 1 : 0;
        if (state != Presence::present) continue;
        if (text.size() > start) text += ", ";
        (text += signal.name) += '=';
        if (const std::string* words = label(signal, data); words != nullptr && !words->empty()) {
            text += *words;
            continue;
        }
        append_value(text, signal, data, Digits::plain);
        if (!signal.unit.empty()) (text += ' ') += signal.unit;
    }
    if (missing == 0 && data.size() >= message.length) return;
    if (text.size() > start) text += ' ';
    text += data.size() < message.length
                ? fmt::format("(short: {} of {} bytes", data.size(), message.length)
                : "(short";
    if (missing > 0) text += fmt::format("; {} signal{} missing", missing, missing > 1 ? "s" : "");
    text += ')';
}

std::int64_t raw_value(const Signal& signal, Bytes data) {
    const std::uint64_t bits = raw_bits(signal, data);
    if (signal.type != Signal::Type::signed_integer || signal.bits >= 64)
        return static_cast<std::int64_t>(bits);
    const std::size_t spare = 64 - signal.bits;
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

double raw_number(const Signal& signal, Bytes data) {
    if (signal.bits > 64) return std::strtod(wide_decimal(signal, data).c_str(), nullptr);
    if (signal.type == Signal::Type::signed_integer)
        return static_cast<double>(sign_extended(signal, data));
    const std::uint64_t raw = raw_bits(signal, data);
    if (signal.type == Signal::Type::unsigned_integer) return static_cast<double>(raw);
    return signal.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(raw))
                             : std::bit_cast<double>(raw);
}

double to_physical(const Signal& signal, std::int64_t raw) {
    return scaled(signal, static_cast<double>(raw));
}

double physical_value(const Signal& signal, Bytes data) {
    return scaled(signal, raw_number(signal, data));
}

double to_raw(const Signal& signal, double physical) {
    const std::optional<double> divisor = whole_inverse(signal.factor);
    return divisor ? (physical - signal.offset) * *divisor
                   : (physical - signal.offset) / signal.factor;
}

}  // namespace liftbench::dbc
