#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>
#include <linux/can.h>

#include <liftbench/can_db/host/dbc/statement.hpp>
#include <liftbench/can_db/host/log/csv_header.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

// A spreadsheet saves SavvyCAN's true and false in its own language.
constexpr auto words_for_true =
    std::to_array<std::string_view>({"true", "wahr", "vrai", "verdadero", "vero"});
constexpr auto words_for_false =
    std::to_array<std::string_view>({"false", "falsch", "faux", "falso"});

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view each) { return is_word(word, each); });
}

/// Python writes a small time as 1e-05. A large one in that form has lost digits.
Time csv_time(const std::string& cell, TimeUnit unit) {
    const std::size_t point = cell.find_first_of(".,");
    if (unit == TimeUnit::microseconds && point != std::string::npos &&
        cell.substr(point + 1) != "0")
        refuse_word(cell, "a time in whole microseconds, which a spreadsheet has not rounded");
    if (const std::optional<Time> time = to_log_time(cell, unit)) return *time;
    std::string number = cell;
    std::ranges::replace(number, ',', '.');
    const double seconds = dbc::to_double(number).value_or(1);
    if (std::abs(seconds) >= 1 || unit != TimeUnit::seconds)
        refuse_word(cell, "a time with all its digits");
    return Time{std::llround(seconds * 1e9)};
}

std::string from_base64(std::string_view text) {
    namespace iterators = boost::archive::iterators;
    using Bytes =
        iterators::transform_width<iterators::binary_from_base64<std::string_view::iterator>, 8, 6>;
    text = text.substr(0, text.find('='));
    std::string bytes(text.size() * 3 / 4, '\0');
    try {
        std::copy_n(Bytes{text.begin()}, bytes.size(), bytes.begin());
    } catch (const iterators::dataflow_exception&) {
        refuse_word(text, "bytes in base64");
    }
    return bytes;
}

class CsvLines final : public LogLines {
public:
    explicit CsvLines(CsvHeader header) : header_{std::move(header)} {}

    LineKind read(std::string_view line, LogFrame& frame) override {
        if (header_.separator != ';' && line.starts_with(';')) return LineKind::no_frame;
        split_row(line, header_.separator, cells_);
        if (std::ranges::all_of(cells_, &std::string::empty)) return LineKind::no_frame;
        try {
            return read_row(frame);
        } catch (const Unreadable&) {
            std::optional<CsvHeader> header = to_header(line);
            if (!header) throw;
            header_ = std::move(*header);
            return LineKind::no_frame;
        }
    }

    std::string_view take_warning() override {
        if (same_seconds_ != rounding_shown_by) return {};
        ++same_seconds_;
        return "the times are whole seconds; a spreadsheet may have rounded them, so gaps and "
               "loads are wrong";
    }

private:
    using enum CsvField;

    /// So many rows with the same whole second as the row before show that the times are rounded.
    static constexpr std::uint64_t rounding_shown_by = 2;

    bool has(CsvField field) const { return place(field) != CsvHeader::absent; }
    std::size_t place(CsvField field) const {
        return header_.places[static_cast<std::size_t>(field)];
    }

    const std::string& cell_at(std::size_t at) const {
        static const std::string empty;
        return at < cells_.size() ? cells_[at] : empty;
    }
    const std::string& cell(CsvField field) const { return cell_at(place(field)); }

    bool flag(CsvField field) const {
        const std::string& word = cell(field);
        const bool directed = field == direction;
        if (word == "1" || (directed ? is_word(word, "tx") : is_one_of(word, words_for_true)))
            return true;
        if (!has(field) || word == "0" ||
            (directed ? is_word(word, "rx") : is_one_of(word, words_for_false)))
            return false;
        refuse_word(word, fmt::format("{} in the column {}",
                                      directed ? "Rx, Tx, 0 or 1" : "0, 1, false or true",
                                      header_.dialect->names[static_cast<std::size_t>(field)]));
    }

    LineKind read_row(LogFrame& frame) {
        // A table program may write the whole number 8 as 8.0.
        for (std::string& each : cells_) {
            const std::string_view digits =
                std::string_view{each}.substr(0, each.find_first_of(".,"));
            if (&each != &cell(time) && to_number(digits, 10) && each.size() == digits.size() + 2 &&
                each.back() == '0')
                each.resize(digits.size());
        }
        // Only our own rows may lack a time, and name their channel.
        const bool ours = header_.dialect->is_ours;
        if (has(channel) && !ours)
            number_up_to(cell(channel), 10, UINT32_MAX, "a channel's number");
        frame.timed = !ours || !cell(time).empty();
        if (frame.timed) frame.time = csv_time(cell(time), header_.dialect->unit);
        const bool whole = header_.dialect->unit == TimeUnit::seconds && frame.timed &&
                           cell(time).find_first_of(".,e") == std::string::npos;
        same_seconds_ += std::exchange(last_time_, frame.time) == frame.time && whole ? 1 : 0;
        if (has(channel) && cell(channel).empty()) refuse_word({}, "its channel");
        channel_ =
            has(channel) ? std::string{header_.dialect->channel_prefix} + cell(channel) : "can0";
        if (channel_.starts_with('\'')) channel_.erase(0, 1);  // which kept it from being a formula
        frame.channel = channel_;
        frame.sent = flag(direction);
        frame.id = to_id(cell(id), 16, flag(extended));
        if (flag(error)) return make_bus_error(frame);
        if (has(extended) && !flag(extended) && frame.id.is_extended() && cell(id).size() < 8 &&
            to_number(cell(id), 10))
            refuse_word(cell(id),
                        "a standard ID; a spreadsheet may have taken one such as 1E3 for a number");

        const std::string kind = has(type) ? lower(cell(type)) : flag(remote) ? "remote" : "data";
        if (kind != "data" && kind != "remote" && kind != "error")
            refuse_word(kind, "data, remote or error");
        if (kind == "error") frame.id = FrameId::from_raw(CAN_ERR_FLAG | frame.id.number());
        frame.length = static_cast<std::uint8_t>(
            number_up_to(cell(length), 10, CANFD_MAX_DLEN, "a length up to 64"));
        if (kind == "remote") {
            frame.id = frame.id.as_remote();
            frame.length = std::min<std::uint8_t>(frame.length, CAN_MAX_DLEN);
            return LineKind::frame;
        }
        frame.switches_bitrate = flag(brs);
        frame.error_passive = flag(esi);
        frame.fd = flag(fd) || frame.switches_bitrate || frame.error_passive ||
                   frame.length > CAN_MAX_DLEN;
        return read_data(frame);
    }

    LineKind read_data(LogFrame& frame) const {
        using Data = CsvDialect::Data;
        const Data form = header_.dialect->data;
        std::string spaced;
        std::size_t last_place = place(data);
        if (form == Data::cell_for_each_byte) {
            for (std::size_t i = 0; i < frame.length; ++i) {
                last_place = header_.byte_places[i];
                (spaced += cell_at(last_place)) += ' ';
            }
        } else if (form == Data::base64) {
            for (const char byte : from_base64(cell(data)))
                spaced += fmt::format("{:02x} ", static_cast<std::uint8_t>(byte));
        } else if (form == Data::spaced_hex || cell(data).find(' ') != std::string::npos) {
            spaced = cell(data);
        } else {
            if (cell(data).size() != std::size_t{2} * frame.length)
                refuse_word(cell(data), fmt::format("{} hexadecimal digits", 2 * frame.length));
            for (std::size_t i = 0; i < frame.length; ++i)
                (spaced += cell(data).substr(2 * i, 2)) += ' ';
        }
        Words words{spaced};
        const LineKind kind = read_bytes(words, 16, frame);
        if (!words.done()) throw Unreadable{"it has more bytes than its length says"};
        return last_place + 1 == cells_.size() ? kind : LineKind::frame;
    }

    CsvHeader header_;
    Cells cells_;
    std::string channel_;
    Time last_time_ = never;
    std::uint64_t same_seconds_ = 0;
};

}  // namespace

std::unique_ptr<LogLines> csv_lines(std::string_view line) {
    std::optional<CsvHeader> header = to_header(line);
    return header ? std::make_unique<CsvLines>(std::move(*header)) : nullptr;
}

}  // namespace liftbench
