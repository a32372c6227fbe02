#pragma once

// The syntax of a DBC file: statements, each of words, strings and marks.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace liftbench::dbc {

struct Token {
    enum class Kind : std::uint8_t { word, string, mark };

    Kind kind = Kind::word;
    std::string_view text;  ///< of a string: what lies between its quotes
    int line = 0;
    bool starts_line = false;

    bool is_mark(char mark) const { return kind == Kind::mark && text.front() == mark; }
};

/// A statement is not what its keyword promises.
struct Malformed {
    std::string cause;
};

/// What follows a keyword, to be taken from the front. Each `take` throws Malformed, and names
/// `what` it expected.
class Statement {
public:
    /// The keyword, in upper case. Empty if the statement begins with no keyword of the format.
    std::string keyword;
    int line = 0;
    std::vector<Token> tokens;

    bool done() const { return next_ == tokens.size(); }
    bool at(Token::Kind kind) const { return !done() && tokens[next_].kind == kind; }
    bool at_number() const;
    std::span<const Token> rest() const { return std::span{tokens}.subspan(next_); }

    /// Takes this mark or word, in any letter case, if it is next.
    bool skip(std::string_view text);
    void skip_past(char mark);

    void take_mark(char mark);
    std::string_view take_word(std::string_view what);
    std::string take_string(std::string_view what);
    double take_number(std::string_view what);

    /// Takes a whole number. A negative number wraps around.
    std::uint64_t take_whole(std::string_view what);

private:
    [[noreturn]] void expected(std::string_view what) const;

    std::size_t next_ = 0;
};

std::optional<double> to_double(std::string_view word);

/// Parses a whole number, also in the forms `0x1F` and `3.0`. A negative number wraps around.
std::optional<std::uint64_t> to_whole(std::string_view word);

}  // namespace liftbench::dbc
