#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>

#include <fmt/format.h>

#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>
#include <liftbench/plant/people/pass_file.hpp>

namespace liftbench::plant {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t max_bytes = std::size_t{16} << 20;  // of all files together
constexpr std::size_t max_passengers = 100'000;
constexpr std::size_t max_starting_in_car = 100;
constexpr std::size_t max_include_depth = 16;
constexpr std::size_t max_files = 10'000;
constexpr std::size_t max_line_length = 4096;

constexpr std::string_view expected_form =
    R"(write "time floor hallway floor hallway", such as "9.6s 7 BACK 3 FRONT")";

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

bool starts_like_number(std::string_view word) {
    const std::size_t first = word.find_first_not_of("+-.");
    return first != std::string_view::npos && is_digit(word[first]);
}

bool is_hallway(const std::string& word) { return lower(word) == "front" || lower(word) == "back"; }

/// Spaces, commas and a spreadsheet's quotes separate fields. A time always has a unit, so a comma
/// between digits of the first field is inside the number.
Words split_fields(std::string_view line) {
    Words words(1);
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        const bool in_time = c == ',' && words.size() == 1 && !words[0].empty() &&
                             is_digit(words[0].back()) && i + 1 < line.size() &&
                             is_digit(line[i + 1]);
        if (in_time || (c != ' ' && c != ',' && c != '"' && c != '|')) {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    if (words.back().empty()) words.pop_back();
    if (words.size() > 1 && words[0] == "+") {
        words[1].insert(0, "+");
        words.erase(words.begin());
    }
    if (words.size() > 1 && starts_like_number(words[0]) && is_unit(words[1], "s")) {
        words[0] += words[1];
        words.erase(words.begin() + 1);
    }
    // Unless that comma was a separator after all, and the unit is missing.
    if (words.size() > 1 && is_hallway(words[1]) && is_digit(words[0].back())) {
        const std::size_t comma = words[0].rfind(',');
        if (comma != std::string::npos) {
            words.insert(words.begin() + 1, words[0].substr(comma + 1));
            words[0].resize(comma);
        }
    }
    return words;
}

/// Whether a line is meant as a passenger, however badly it is typed.
bool looks_like_trip(const Words& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (is_hallway(words[i]) && starts_like_number(words[i - 1])) return true;
    }
    return words.size() == 5 && starts_like_number(words[0]) && starts_like_number(words[1]);
}

/// The position of the first word that starts with one of `stems`.
std::size_t find_heading(const Words& words, std::initializer_list<std::string_view> stems) {
    const auto found = std::ranges::find_if(words, [&](const std::string& word) {
        return std::ranges::any_of(stems, [&](auto stem) { return lower(word).starts_with(stem); });
    });
    return static_cast<std::size_t>(found - words.begin());
}

bool looks_like_header(const Words& words) {
    return words.size() >= 3 && !starts_like_number(words[0]) && !looks_like_trip(words) &&
           (find_heading(words, {"time", "arriv", "when"}) == 0 ||
            std::ranges::count_if(words, [](const std::string& word) {
                const std::string text = lower(word);
                return text.find("floor") != std::string::npos ||
                       text.find("hall") != std::string::npos;
            }) >= 2);
}

void check_column_order(const Words& header, const Location& where) {
    const std::size_t from = find_heading(header, {"from", "start", "origin", "source"});
    if (from < header.size() && find_heading(header, {"to", "end", "dest", "target"}) < from) {
        throw InputError{where,
                         fmt::format("this header puts the destination first; {}", expected_form)};
    }
}

class Reader {
public:
    Reader(const Building& building, const std::string& encoding)
        : building_{building}, encoding_{encoding} {}

    void read_file(const fs::path& path) {
        const std::string text = plain_spaces(read_text(path, encoding_, max_bytes));
        bytes_ += text.size();
        if (bytes_ > max_bytes || ++files_ > max_files) {
            throw InputError{{path.string()},
                             fmt::format("the included files pass the limit of {} MiB or {} files",
                                         max_bytes >> 20, max_files)};
        }
        open_.push_back(path);
        File file{{path.string()}};
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            ++file.where.line;
            read_line(std::string_view{text}.substr(start, end - start), file);
            start = end + 1;
        }
        if (file.stray) throw InputError{*file.stray};
        open_.pop_back();
    }

    std::vector<Trip> take_trips() {
        std::ranges::stable_sort(trips_, {}, &Trip::arrival);
        return std::move(trips_);
    }

private:
    struct File {
        Location where;
        bool in_body = false;

        /// Text above the first passenger is a title if a header follows it, and else this error.
        std::optional<InputError> stray;
    };

    // NOLINTNEXTLINE(misc-no-recursion): includes nest no deeper than max_include_depth
    void read_line(std::string_view whole, File& file) {
        const std::string_view line = trim(whole.substr(0, whole.find(';')));
        if (line.size() > max_line_length) {
            throw InputError{file.where,
                             fmt::format("a line may have {} characters", max_line_length)};
        }
        const Words words = split_fields(line);
        if (words.empty() || words[0].starts_with("//")) return;
        if (words[0].starts_with('#')) {
            read_directive(line.substr(line.find('#') + 1), file.where);
            return;
        }
        require_decoded(line, file.where);
        if (words.size() == 1 && std::ranges::count(whole, ';') >= 4) {
            throw InputError{file.where,
                             "\";\" starts a comment, so it cannot separate fields; "
                             "use commas, tabs or spaces"};
        }
        if (looks_like_header(words)) {
            check_column_order(words, file.where);
            file.stray.reset();
        } else if (file.in_body || looks_like_trip(words)) {
            if (file.stray) throw InputError{*file.stray};
            file.in_body = true;
            read_trip(words, file.where);
        } else if (!file.stray) {
            file.stray.emplace(
                file.where, fmt::format("{} is not a passenger; {}, or start a comment with \";\"",
                                        quote(line), expected_form));
        }
    }

    // NOLINTNEXTLINE(misc-no-recursion)
    void read_directive(std::string_view line, const Location& where) {
        constexpr std::string_view keyword = "include";
        if (!lower(trim(line)).starts_with(keyword)) {
            if (line.empty() || line[0] == ' ' || line[0] == '#') return;  // a comment
            throw InputError{where, fmt::format("unknown directive {}; write \"#INCLUDE path\", or "
                                                "start a comment with \";\"",
                                                quote(fmt::format("#{}", line)))};
        }
        require_decoded(line, where);
        std::string name{trim(line).substr(keyword.size())};
        name.erase(0, name.find_first_not_of(" ,\""));
        name.erase(name.find_last_not_of(" ,\"") + 1);
        std::ranges::replace(name, '\\', '/');

        const fs::path path = open_.back().parent_path() / name;
        std::error_code error;
        if (!fs::is_regular_file(path, error)) {
            throw InputError{where,
                             fmt::format("cannot include {}: there is no such file; the path "
                                         "counts from this file's folder",
                                         quote(name))};
        }
        if (std::ranges::any_of(open_,
                                [&](auto& outer) { return fs::equivalent(outer, path, error); })) {
            throw InputError{where,
                             fmt::format("{} includes itself; remove this line", quote(name))};
        }
        if (open_.size() > max_include_depth) {
            throw InputError{where, fmt::format("includes may nest {} deep", max_include_depth)};
        }
        read_file(path);
    }

    void read_trip(const Words& words, const Location& where) {
        if (words.size() != 5) {
            throw InputError{where, fmt::format("expected 5 fields but found {}; {}", words.size(),
                                                expected_form)};
        }
        if (trips_.size() == max_passengers) {
            throw InputError{where,
                             fmt::format("more than the limit of {} passengers; split the file",
                                         max_passengers)};
        }
        Trip trip{.arrival = read_time(words[0], where),
                  .from = {read_floor(words[1], 0, where), read_hallway(words[2], where)},
                  .to = {read_floor(words[3], 1, where), read_hallway(words[4], where)}};
        if (trip.from.floor == Floor{0}) start_in_car(trip, where);
        require_landing(trip.from, where);
        require_landing(trip.to, where);
        trips_.push_back(trip);
    }

    void start_in_car(Trip& trip, const Location& where) {
        if (trip.arrival != Time{0}) {
            throw InputError{where,
                             "start floor 0 means already in the car, which is possible at "
                             "time 0s only; give a floor, or the time 0s"};
        }
        if (++starting_in_car_ > max_starting_in_car) {
            throw InputError{where, fmt::format("at most {} passengers can start in the car",
                                                max_starting_in_car)};
        }
        trip.starts_in_car = true;
        trip.from.floor = Floor{1};
        if (!building_.layout.has(trip.from)) trip.from.hallway = opposite(trip.from.hallway);
    }

    Time read_time(const std::string& word, const Location& where) {
        const double seconds = parse_quantity(word, "s", where);
        const Time base = word.starts_with('+') ? latest_ : Time{0};
        if (seconds < 0 || seconds > to_seconds(longest_run - base)) {
            throw InputError{where,
                             fmt::format("time {} is not between 0s and 30 days", quote(word))};
        }
        const Time time = base + from_seconds(seconds);
        latest_ = std::max(latest_, time);
        return time;
    }

    Floor read_floor(const std::string& word, int lowest, const Location& where) const {
        const double number = starts_like_number(word) ? parse_quantity(word, "", where) : -1;
        if (number < lowest || number > building_.layout.floors || number != std::floor(number)) {
            throw InputError{
                where, fmt::format("there is no floor {} in building {} (it has 1 to {})",
                                   quote(word), quote(building_.name), building_.layout.floors)};
        }
        return Floor{static_cast<int>(number)};
    }

    static Hallway read_hallway(const std::string& word, const Location& where) {
        if (!is_hallway(word)) {
            throw InputError{where,
                             fmt::format("{} is not a hallway; write FRONT or BACK", quote(word))};
        }
        return lower(word) == "front" ? Hallway::front : Hallway::back;
    }

    void require_landing(Landing landing, const Location& where) const {
        if (building_.layout.has(landing)) return;
        const Hallway other = opposite(landing.hallway);
        throw InputError{
            where,
            fmt::format(
                "floor {} has no {} landing in building {} (it has {})", landing.floor.number(),
                name_of(landing.hallway), quote(building_.name),
                building_.layout.has(Landing{landing.floor, other}) ? name_of(other) : "none")};
    }

    const Building& building_;
    const std::string& encoding_;
    std::vector<Trip> trips_;
    std::vector<fs::path> open_;
    Time latest_{0};
    std::size_t bytes_ = 0;
    std::size_t files_ = 0;
    std::size_t starting_in_car_ = 0;
};

}  // namespace

std::vector<Trip> read_pass_file(const fs::path& path, const Building& building,
                                 const std::string& encoding) {
    Reader reader{building, encoding};
    reader.read_file(path);
    std::vector<Trip> trips = reader.take_trips();
    if (trips.empty()) {
        throw InputError{{path.string()},
                         fmt::format("the file has no passenger; {}", expected_form)};
    }
    return trips;
}

}  // namespace liftbench::plant
