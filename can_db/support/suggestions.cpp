// What a message offers in place of an unknown name: `nearest` and `suggest` of text.hpp.

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::size_t longest_word = 100;
constexpr std::size_t longest_list = 40;

/// The letters to add, remove, replace or swap with their neighbour to turn `a` into `b`.
std::size_t typing_errors(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min(
                {above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

/// One error in a word, or two in a long one. The dashes of an option do not make it longer.
bool is_misspelling(std::string_view word, std::string_view choice) {
    const std::size_t errors = typing_errors(word, choice);
    if (errors == 0) return true;
    const std::size_t start = std::min(word.find_first_not_of('-'), word.size());
    const std::size_t letters = word.size() - start;
    if (letters < 2) return false;
    // Most short words are one letter away from some other word.
    if (letters < 4 && !choice.starts_with(word.substr(0, start + 1))) return false;
    return errors <= (letters < 8 ? 1U : 2U);
}

/// Whether `word` is `choice` without its last parts, or without less than half of its letters.
bool is_beginning(std::string_view word, std::string_view choice) {
    if (word.size() < 4 || word.size() >= choice.size() || !choice.starts_with(word)) return false;
    return 2 * word.size() > choice.size() ||
           std::string_view{"_-. "}.find(choice[word.size()]) != std::string_view::npos;
}

/// A name such as `CarCall_3_Front`, split at its number.
struct NumberedName {
    std::string rest;  // in lower case
    int number = 0;
};

std::optional<NumberedName> split_at_number(std::string_view name) {
    for (std::size_t at = name.find('_'); at != std::string_view::npos;
         at = name.find('_', at + 1)) {
        const std::string part{name.substr(at + 1, name.find('_', at + 1) - at - 1)};
        const char* const end = part.data() + part.size();
        int number = 0;
        const auto [after, error] = std::from_chars(part.data(), end, number);
        if (error == std::errc{} && after == end)
            return {{lower(std::string{name}.erase(at + 1, part.size())), number}};
    }
    return std::nullopt;
}

/// Numbers as ranges: `1, 3 to 8`.
std::string number_ranges(const std::set<int>& numbers) {
    std::vector<std::string> ranges;
    for (auto next = numbers.begin(); next != numbers.end();) {
        const int first = *next;
        int last = first;
        for (++next; next != numbers.end() && *next - 1 == last; ++next) ++last;
        ranges.push_back(first == last ? fmt::format("{}", first)
                                       : fmt::format("{} to {}", first, last));
    }
    return fmt::format("{}", fmt::join(ranges, ", "));
}

/// The hint for a name that is right except for its number. Another floor is no guess at what was
/// meant.
std::optional<std::string> other_numbers(std::string_view word,
                                         const std::vector<std::string>& choices) {
    const std::optional<NumberedName> wanted = split_at_number(word);
    if (!wanted) return std::nullopt;
    std::set<int> numbers;
    for (const std::string& choice : choices) {
        const std::optional<NumberedName> known = split_at_number(choice);
        if (known && known->rest == wanted->rest) numbers.insert(known->number);
    }
    if (numbers.empty() || numbers.contains(wanted->number)) return std::nullopt;
    return fmt::format("in place of {}, use one of: {}", wanted->number, number_ranges(numbers));
}

/// All choices if they are few. Otherwise those of the word's family, or else the families.
std::string list_choices(std::string_view word, std::vector<std::string> choices) {
    const auto family = [](std::string_view name) {
        const std::size_t end = name.find('_');
        return end == std::string_view::npos ? std::string{name}
                                             : fmt::format("{}_*", name.substr(0, end));
    };
    if (choices.size() > longest_list) {
        std::vector<std::string> kin;
        std::set<std::string> families;
        for (const std::string& choice : choices) {
            families.insert(family(choice));
            if (lower(family(choice)) == lower(family(word))) kin.push_back(choice);
        }
        choices = kin.empty() ? std::vector<std::string>{families.begin(), families.end()} : kin;
    }
    const std::size_t more = choices.size() - std::min(choices.size(), longest_list);
    choices.resize(choices.size() - more);
    return fmt::format("use one of: {}{}", printable(fmt::to_string(fmt::join(choices, ", "))),
                       more > 0 ? fmt::format(", and {} more", more) : "");
}

}  // namespace

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& choices,
                                   bool however_far) {
    const std::string wanted = lower(word.substr(0, longest_word));
    const auto best = std::ranges::min_element(choices, {}, [&](const std::string& choice) {
        return std::pair{!is_misspelling(wanted, lower(choice)),
                         typing_errors(wanted, lower(choice))};
    });
    if (best == choices.end()) return std::nullopt;
    if (however_far || is_misspelling(wanted, lower(*best))) return *best;
    const auto longer = std::ranges::find_if(
        choices, [&](const std::string& choice) { return is_beginning(wanted, lower(choice)); });
    return longer == choices.end() ? std::nullopt : std::optional{*longer};
}

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
    if (choices.empty()) return "there are none";
    if (const std::optional<std::string> numbers = other_numbers(word, choices)) return *numbers;
    std::vector<std::string> candidates = choices;
    if (word.ends_with('*')) {  // a pattern is nearest to another pattern
        for (const std::string& choice : choices) {
            for (std::size_t end = choice.find('_'); end != std::string::npos;
                 end = choice.find('_', end + 1))
                candidates.push_back(choice.substr(0, end + 1) + '*');
        }
    }
    if (const auto best = nearest(word, candidates))
        return fmt::format("did you mean {}?", quote(*best));
    return list_choices(word, choices);
}

}  // namespace liftbench
