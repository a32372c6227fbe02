#include "c_text.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {
namespace {

constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl complex concept const const_cast consteval constexpr constinit"
    " continue contract_assert decltype default delete do double dynamic_cast else enum errno"
    " explicit export extern false float for friend goto i386 if imaginary inline int linux long"
    " mips mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq private"
    " protected public register reinterpret_cast requires restrict return short signed sizeof"
    " static static_assert static_cast stderr stdin stdout struct switch template this"
    " thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned"
    " using virtual void volatile while xor xor_eq char8_t char16_t char32_t wchar_t size_t int8_t"
    " int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";

bool is_reserved_word(const std::string& name) {
    return reserved_words.find(" " + name + " ") != std::string_view::npos;
}

bool is_between(char c, char first, char last) { return c >= first && c <= last; }

/// The text, with nothing in it that could end a comment or that a compiler warns of.
std::string harmless_in_comment(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
    text = printable(text);
    // Unicode's marks for the direction of writing can hide where a comment ends.
    for (const char last : std::string_view{"\xAA\xAB\xAC\xAD\xAE"})
        boost::algorithm::replace_all(text, std::string{"\xE2\x80"} + last, " ");
    for (const char last : std::string_view{"\xA6\xA7\xA8\xA9"})
        boost::algorithm::replace_all(text, std::string{"\xE2\x81"} + last, " ");
    std::string result;
    for (const char c : text) {
        const char before = result.empty() ? ' ' : result.back();
        const bool joins = (before == '*' && c == '/') || (before == '/' && c == '*') ||
                           (before == '?' && c == '?');
        if (joins) result += ' ';
        result += c;
    }
    return result;
}

}  // namespace

std::string snake_case(std::string_view name) {
    std::string result;
    const auto separate = [&] {
        if (!result.empty() && result.back() != '_') result += '_';
    };
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        if (is_between(c, 'A', 'Z')) {
            const bool after_small = i > 0 && is_between(name[i - 1], 'a', 'z');
            const bool before_small = i + 1 < name.size() && is_between(name[i + 1], 'a', 'z');
            if (after_small || before_small) separate();
            result += static_cast<char>(c - 'A' + 'a');
        } else if (is_between(c, 'a', 'z') || is_between(c, '0', '9')) {
            result += c;
        } else {
            separate();
        }
    }
    if (result.ends_with('_')) result.pop_back();
    return result.empty() ? "unnamed" : result;
}

std::string upper_case(std::string text) {
    for (char& c : text) c = is_between(c, 'a', 'z') ? static_cast<char>(c - 'a' + 'A') : c;
    return text;
}

std::string c_comment(std::string_view text, std::string_view indent) {
    constexpr std::size_t room = 100 - std::string_view{" */"}.size();
    std::string done;
    std::string line = fmt::format("{}/*", indent);
    std::istringstream words{harmless_in_comment(std::string{text})};
    for (std::string word; words >> word; line += " " + word) {
        if (line.size() + 1 + word.size() <= room || line.size() == indent.size() + 2) continue;
        // A backslash would join the next line to this one.
        done += line + (line.ends_with('\\') ? " *\n" : "\n");
        line = fmt::format("{} *", indent);
    }
    return done + line + " */\n";
}

std::string c_double(double value) {
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string CNames::claim(std::string wanted, std::initializer_list<std::string_view> endings) {
    if (is_between(wanted.front(), '0', '9')) wanted.insert(0, "n");
    for (int copy = 1;; ++copy) {
        std::string name = copy == 1 ? wanted : fmt::format("{}_{}", wanted, copy);
        if (is_reserved_word(name)) name += '_';
        const auto is_taken = [&](std::string_view ending) {
            return taken_.contains(fmt::format("{}{}", name, ending));
        };
        if (std::ranges::any_of(endings, is_taken)) continue;
        for (const std::string_view ending : endings)
            taken_.insert(fmt::format("{}{}", name, ending));
        return name;
    }
}

}  // namespace liftbench::cli
