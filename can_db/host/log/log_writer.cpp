#include <algorithm>
#include <array>

#include <fmt/compile.h>

#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

/// A time beyond this counts from 1970.
constexpr Time longest_measurement = std::chrono::years{10};

class CandumpWriter final : public LogWriter {
public:
    void write(std::string& out, const LogFrame& frame, const dbc::Message* /*message*/) override {
        // ASC counts channels from 1, and SocketCAN from 0.
        const std::uint32_t number = to_number(frame.channel, 10).value_or(0);
        append_candump_line(out, frame.time,
                            number > 0 ? "can" + std::to_string(number - 1) : frame.channel, frame);
        out.pop_back();
        out += frame.sent ? " T\n" : "\n";
    }
};

}  // namespace

std::unique_ptr<LogWriter> candump_writer() { return std::make_unique<CandumpWriter>(); }

// There is a second to spare, since the stamps of two interfaces may be out of order.
DatedStart::DatedStart(Time first, std::optional<Time> origin) : date{origin} {
    if (first > longest_measurement && !origin)
        date = zero = std::chrono::floor<std::chrono::seconds>(first) - 1s;
}

std::uint16_t ChannelNumbers::of(std::string_view channel) {
    if (const auto known = numbers_.find(channel); known != numbers_.end()) return known->second;
    const std::size_t digits = channel.find_last_not_of("0123456789") + 1;
    auto number = static_cast<std::uint16_t>(to_number(channel.substr(digits), 10).value_or(0) +
                                             (digits > 0 ? 1 : 0));
    while (std::ranges::any_of(numbers_, [&](const auto& taken) { return taken.second == number; }))
        ++number;
    return numbers_[std::string{channel}] = number;
}

std::tm local_date(Time since_1970) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(since_1970).count();
    std::tm date{};
    localtime_r(&seconds, &date);
    return date;
}

void append_hex(std::string& out, std::span<const std::uint8_t> bytes, bool spaced) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    if (bytes.empty()) return;
    const std::size_t step = spaced ? 3 : 2;
    std::size_t at = out.size();
    out.resize(at + step * (bytes.size() - 1) + 2, ' ');
    for (const std::uint8_t byte : bytes) {
        out[at] = digits[byte >> 4];
        out[at + 1] = digits[byte & 0xFU];
        at += step;
    }
}

void append_seconds(std::string& out, Time time) {
    constexpr std::uint64_t second = 1'000'000'000;
    if (time < 0s) out += '-';
    const auto nanos = static_cast<std::uint64_t>(std::chrono::abs(time).count());
    const auto part = static_cast<std::uint32_t>(nanos % second);
    // The decimals come after a 1, which keeps their zeros and then makes way for the point.
    const std::uint32_t decimals =
        part % 1000 == 0 ? 1'000'000 + part / 1000 : 1'000'000'000 + part;
    std::array<char, 32> text;
    char* const point = fmt::format_to(text.data(), FMT_COMPILE("{}"), nanos / second);
    const char* const end = fmt::format_to(point, FMT_COMPILE("{}"), decimals);
    *point = '.';
    out += std::string_view{text.data(), end};
}

std::string_view kind_of(const LogFrame& frame) {
    if (frame.is_error()) return "error";
    return frame.id.is_remote() ? "remote" : "data";
}

}  // namespace liftbench
