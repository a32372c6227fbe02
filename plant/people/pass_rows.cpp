#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/people/pass_rows.hpp>

namespace liftbench::plant {
namespace {

using Words = std::vector<std::string>;
using Stems = std::initializer_list<std::string_view>;

constexpr std::string_view minus_sign = "\u2212";

const Stems start_stems{"from", "start", "origin", "source"};
const Stems end_stems{"to", "end", "dest", "target"};

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

bool starts_like_number(std::string_view word) {
    if (word.starts_with(minus_sign)) word.remove_prefix(minus_sign.size());
    const std::size_t first = word.find_first_not_of("+-.");
    return first != std::string_view::npos && is_digit(word[first]);
}

bool is_hallway(const std::string& word) { return lower(word) == "front" || lower(word) == "back"; }

/// Whether `word` is a number with a unit of time, such as `30s`.
bool is_time(std::string_view word) {
    return starts_like_number(word) &&
           is_unit(word.substr(word.find_last_of("0123456789") + 1), "s");
}

/// Makes one word of a time at the start of `words`, such as `+ 5 s` or `1 min 30 s`.
void join_time(Words& words) {
    const auto join = [&](std::size_t first, const char* between) {
        words[first] += between + words[first + 1];
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(first) + 1);
    };
    const auto join_unit = [&](std::size_t number) {
        if (number + 1 < words.size() && starts_like_number(words[number]) &&
            is_unit(words[number + 1], "s"))
            join(number, "");
    };
    if (words.size() > 1 && words[0] == "+") join(0, "");
    join_unit(0);
    while (words.size() > 1 && is_time(words[0])) {
        join_unit(1);
        if (!is_time(words[1])) break;
        join(0, " ");
    }
}

/// Spaces, commas and a spreadsheet's quotes separate words. A time has a unit, so a comma between
/// digits is inside the number if it is in the first word, or if a unit of time follows.
Words split_words(std::string_view line) {
    constexpr std::string_view separators = " \t,;\"|";
    Words words(1);
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        const std::string_view rest = line.substr(i + 1);
        const bool in_time =
            c == ',' && !words.back().empty() && is_digit(words.back().back()) && !rest.empty() &&
            is_digit(rest[0]) &&
            (words.size() == 1 || is_time(rest.substr(0, rest.find_first_of(separators))));
        if (in_time || separators.find(c) == std::string_view::npos) {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    if (words.back().empty()) words.pop_back();
    join_time(words);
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

Words split_cells(std::string_view line, char separator) {
    Words cells(1);
    bool quoted = false;
    for (const char c : line) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c == separator && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (std::string& cell : cells) cell = std::string{trim(cell)};
    return cells;
}

/// The runs of letters in a heading, in lower case: `startFloor` and `start_floor` give two.
Words split_letters(std::string_view text) {
    Words words(1);
    bool after_small = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        // Without its mu, which takes two bytes, microseconds would read as seconds.
        const bool mu = (text[i] & 0x80) != 0 && is_unit(text.substr(i, 3), "s");
        if (mu) ++i;
        const auto byte = static_cast<unsigned char>(mu ? 'u' : text[i]);
        const bool letter = std::isalpha(byte) != 0;
        if (!words.back().empty() && (!letter || (after_small && std::isupper(byte) != 0)))
            words.emplace_back();
        if (letter) words.back() += static_cast<char>(std::tolower(byte));
        after_small = std::islower(byte) != 0;
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

std::size_t find_stem(const Words& words, Stems stems) {
    const auto found = std::ranges::find_if(words, [&](const std::string& word) {
        return std::ranges::any_of(stems, [&](auto stem) { return word.starts_with(stem); });
    });
    return static_cast<std::size_t>(found - words.begin());
}

/// Which field of a row a heading names.
std::optional<std::size_t> field_named(const std::string& heading) {
    const Words words = split_letters(heading);
    const auto has = [&](Stems stems) { return find_stem(words, stems) < words.size(); };
    if (has({"time", "when"})) return 0;
    const bool floor = has({"floor"});
    if (floor == has({"hall", "door", "side"}) || has(start_stems) == has(end_stems))
        return std::nullopt;
    return (has(start_stems) ? 1U : 3U) + (floor ? 0U : 1U);
}

/// Whether a line is meant as a passenger, however badly it is typed.
bool looks_like_row(const Words& words) {
    if (std::ranges::any_of(words, is_hallway) &&
        std::ranges::count_if(words, starts_like_number) >= 2)
        return true;
    return words.size() == 5 && starts_like_number(words[0]) && starts_like_number(words[1]);
}

bool looks_like_header(std::string_view line) {
    const Words words = split_words(line);
    if (words.size() < 3 || starts_like_number(words[0]) || looks_like_row(words)) return false;
    const Words letters = split_letters(line);
    const auto place = [](const std::string& word) {
        return word.starts_with("floor") || word.starts_with("hall");
    };
    return (!letters.empty() && find_stem(letters, {"time", "arriv", "when"}) == 0) ||
           std::ranges::count_if(letters, place) >= 2;
}

/// `;` starts a comment. But a spreadsheet also puts it between cells, which shows by there being
/// a lone cell before the first and four more after it.
std::string_view without_comment(std::string_view line) {
    const std::string_view before = line.substr(0, line.find(';'));
    const std::size_t count = split_words(before).size();
    const bool cells = count > 0 && count < 4 && std::ranges::count(line, ';') >= 4;
    return cells ? line : before;
}

}  // namespace

std::optional<PassRow> PassRows::read(std::string_view line, const Location& where) {
    line = without_comment(line);
    const Words words = split_words(line);
    if (words.empty()) return std::nullopt;
    require_decoded(line, where);
    if (looks_like_header(line)) {
        read_header(line, where);
        return std::nullopt;
    }
    if (!in_body_ && !looks_like_row(words)) {
        const std::string cause =
            fmt::format(R"({} is not a passenger; {}, or start a comment with ";")",
                        quote(trim(line)), pass_line_form);
        if (!stray_) stray_.emplace(where, cause);
        return std::nullopt;
    }
    finish();
    in_body_ = true;

    Words fields = fields_of(line);
    PassRow row;
    if (fields.size() != row.size()) {
        throw InputError{where, fmt::format("expected 5 fields but found {}; {}", fields.size(),
                                            pass_line_form)};
    }
    std::ranges::move(fields, row.begin());
    if (is_digit(row[0].back())) row[0] += time_unit_;
    return row;
}

void PassRows::finish() const {
    if (stray_) throw InputError{*stray_};
}

void PassRows::read_header(std::string_view line, const Location& where) {
    stray_.reset();
    columns_.reset();
    const Words letters = split_letters(line);
    const std::size_t unit = find_stem(letters, {"time"}) + 1;
    time_unit_ = unit < letters.size() && is_unit(letters[unit], "s") ? letters[unit] : "";

    for (const char separator : {'\t', ';', ',', '|'}) {
        const Words headings = split_cells(line, separator);
        Columns columns{separator};
        std::array<int, 5> counts{};
        for (std::size_t place = 0; place < headings.size(); ++place) {
            if (const std::optional<std::size_t> field = field_named(headings[place])) {
                columns.places[*field] = place;
                ++counts[*field];
            }
        }
        if (std::ranges::count(counts, 1) == std::ssize(counts)) {
            columns_ = columns;
            return;
        }
    }
    const std::size_t start = find_stem(letters, start_stems);
    if (start < letters.size() && find_stem(letters, end_stems) < start) {
        throw InputError{where,
                         fmt::format("this header puts the destination first; {}", pass_line_form)};
    }
}

Words PassRows::fields_of(std::string_view line) const {
    const bool usual = !columns_ || columns_->places == std::array<std::size_t, 5>{0, 1, 2, 3, 4};
    Words words = split_words(line);
    if (!columns_ || (usual && words.size() == 5)) return words;

    const Words cells = split_cells(line, columns_->separator);
    Words fields;
    for (const std::size_t place : columns_->places) {
        if (place < cells.size() && !cells[place].empty()) fields.push_back(cells[place]);
    }
    return fields;
}

}  // namespace liftbench::plant
