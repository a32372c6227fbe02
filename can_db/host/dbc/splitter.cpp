#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/splitter.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>

namespace liftbench::dbc {
namespace {

constexpr std::string_view blanks = " \t\n\f\v\x1a";  // the last ends a file in DOS
constexpr std::string_view marks = ":;,|@()[]";
constexpr std::string_view word_ends = " \t\n\f\v\x1a:;,|@()[]\"";
constexpr auto none = std::string_view::npos;

// clang-format off
constexpr auto keywords = std::to_array<std::string_view>({
    "SG_", "BO_", "CM_", "BA_", "VAL_", "VERSION", "NS_", "BS_", "BU_", "BA_DEF_", "BA_DEF_DEF_",
    "BA_DEF_DEF_REL_", "BA_DEF_REL_", "BA_DEF_SGTYPE_", "BA_REL_", "BA_SGTYPE_", "BO_TX_BU_", "CAT_",
    "CAT_DEF_", "ENVVAR_DATA_", "EV_", "EV_DATA_", "FILTER", "NS_DESC_", "SGTYPE_", "SGTYPE_VAL_",
    "SG_MUL_VAL_", "SIGTYPE_VALTYPE_", "SIG_GROUP_", "SIG_TYPE_REF_", "SIG_VALTYPE_", "VAL_TABLE_"});
// clang-format on

/// The keyword that `word` is, or empty if it is none.
std::string_view as_keyword(std::string_view word) {
    const auto* found = std::ranges::find_if(keywords, [&](std::string_view keyword) {
        return std::ranges::equal(
            keyword, word, [](char upper, unsigned char c) { return upper == std::toupper(c); });
    });
    return found == keywords.end() ? std::string_view{} : *found;
}

bool starts_with_keyword(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
    const std::string_view word = text.substr(0, text.substr(0, 20).find_first_of(word_ends));
    return word.ends_with('_') && std::ranges::count(keywords, word) > 0;
}

/// In GBK and Shift JIS, a character's second byte may be one of @ [ \ ] and |.
bool is_second_byte(std::string_view text, std::size_t at) {
    return text[at] >= '@' && at >= kept_byte_size && kept_byte(text.substr(at - kept_byte_size));
}

/// The size of a part of a name such as `[0]` or `(km/h)` at the start of `text`, or 0.
std::size_t brackets_in_name(std::string_view text) {
    if (!text.starts_with('[') && !text.starts_with('(')) return 0;
    const std::size_t end = text.find_first_of(word_ends, 1);
    return end != none && text[end] == (text.front() == '[' ? ']' : ')') ? end + 1 : 0;
}

std::size_t word_size(std::string_view text) {
    std::size_t size = 0;
    bool is_name = false;
    while (size < text.size() && (size == 0 || !text.substr(size).starts_with("//"))) {
        const auto c = static_cast<unsigned char>(text[size]);
        const bool goes_on = word_ends.find(text[size]) == none || is_second_byte(text, size);
        const std::size_t more = goes_on ? 1 : is_name ? brackets_in_name(text.substr(size)) : 0;
        if (more == 0) break;
        is_name = is_name || std::isalpha(c) != 0 || c >= 0x80;
        size += more;
    }
    return size;
}

bool ends_with_its_line(std::string_view keyword) {
    return keyword.empty() || keyword == "BO_" || keyword == "SG_" || keyword == "VERSION" ||
           keyword == "BS_";
}

bool begins_another(const Statement& statement, const Token& token) {
    const std::vector<Token>& before = statement.tokens;
    const std::string_view keyword = token.kind == Token::Kind::word ? as_keyword(token.text) : "";
    const bool in_message = statement.keyword == "BO_" || statement.keyword == "SG_";
    if (!token.starts_line)
        return in_message && keyword == token.text && (keyword == "BO_" || keyword == "SG_");
    if (!keyword.empty()) {
        // These three keywords are followed by the kind of object that they are about.
        const bool awaits_object =
            statement.keyword == "BA_"
                ? before.size() == 1
                : before.empty() && (statement.keyword == "CM_" || statement.keyword == "BA_DEF_");
        return !awaits_object ||
               (keyword != "BO_" && keyword != "SG_" && keyword != "BU_" && keyword != "EV_");
    }
    if (!in_message) return ends_with_its_line(statement.keyword);
    const std::size_t whole = statement.keyword == "BO_" ? 4 : 12;
    return token.kind == Token::Kind::word && before.size() >= whole && !before.back().is_mark(',');
}

}  // namespace

Splitter::Splitter(std::string_view text, std::string file, const Warn& warn)
    : text_{text}, file_{std::move(file)}, warn_{warn} {}

std::optional<Statement> Splitter::next() {
    std::optional<Token> token = held_ ? std::exchange(held_, std::nullopt) : scan({});
    while (token && token->is_mark(';')) token = scan({});
    if (!token) return std::nullopt;

    Statement statement;
    statement.line = token->line;
    if (token->kind == Token::Kind::word) statement.keyword = as_keyword(token->text);
    if (statement.keyword.empty()) statement.tokens.push_back(*token);
    if (statement.keyword == "NS_") {
        skip_symbol_list();
        return statement;
    }
    for (token = scan(statement.keyword); token; token = scan(statement.keyword)) {
        if (begins_another(statement, *token)) break;
        if (token->is_mark(';') && !statement.keyword.empty()) return statement;
        statement.tokens.push_back(*token);
    }
    held_ = token;
    if (!ends_with_its_line(statement.keyword) && statement.keyword != "BU_")
        warn_({file_, statement.line},
              fmt::format("{} lacks its closing \";\"", statement.keyword));
    return statement;
}

/// After NS_, keywords stand for themselves, until a line has more than such words.
void Splitter::skip_symbol_list() {
    const auto in_list = [](unsigned char c) {
        return std::isalpha(c) != 0 || c == '_' || c == ' ' || c == '\t';
    };
    for (at_ = std::min(text_.find('\n', at_), text_.size()); at_ < text_.size(); ++line_) {
        const std::size_t end = std::min(text_.find('\n', at_ + 1), text_.size());
        const std::string_view line = text_.substr(at_ + 1, end - at_ - 1);
        if (!std::ranges::all_of(line.substr(0, line.find("//")), in_list)) return;
        at_ = end;
    }
}

/// The format has no comments, but people write those of C++, and lines that begin with #.
std::size_t Splitter::comment_size() {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with("/*") && !block_comments_ended_) {
        const std::size_t end = rest.find("*/", 2);
        if (end != none) return end + 2;
        block_comments_ended_ = true;
    }
    const bool to_line_end =
        rest.starts_with("//") || (rest.starts_with('#') && line_ != last_line_);
    return to_line_end ? std::min(rest.find('\n'), rest.size()) : 0;
}

bool Splitter::skip_blanks() {
    int lost_message = 0;
    while (at_ < text_.size()) {
        if (blanks.find(text_[at_]) != none) {
            line_ += text_[at_++] == '\n' ? 1 : 0;
            continue;
        }
        const std::string_view comment = text_.substr(at_, comment_size());
        if (comment.empty()) break;
        if (comment.find("BO_ ") != none) lost_message = line_;
        line_ += static_cast<int>(std::ranges::count(comment, '\n'));
        at_ += comment.size();
    }
    if (lost_message > 0 && text_.substr(at_).starts_with("SG_ ")) {
        warn_({file_, lost_message},
              "this BO_ is a comment, so the signals below it belong to the message above");
    }
    return at_ < text_.size();
}

std::optional<Token> Splitter::scan(std::string_view keyword) {
    if (!skip_blanks()) return std::nullopt;
    Token token{.line = line_, .starts_line = line_ != last_line_};
    if (text_[at_] == '"') {
        token.kind = Token::Kind::string;
        token.text = scan_string(keyword);
    } else if (marks.find(text_[at_]) != none) {
        token.kind = Token::Kind::mark;
        token.text = text_.substr(at_++, 1);
    } else {
        token.text = text_.substr(at_, word_size(text_.substr(at_)));
        at_ += token.text.size();
    }
    last_line_ = line_;
    return token;
}

std::string_view Splitter::scan_string(std::string_view keyword) {
    ++at_;
    const std::string_view string = text_.substr(at_, string_end(keyword) - at_);
    line_ += static_cast<int>(std::ranges::count(string, '\n'));
    at_ += string.size();
    if (at_ < text_.size() && text_[at_] == '"') ++at_;
    return string;
}

/// A forgotten quote must not swallow the statements that follow, and a comment may hold anything.
std::size_t Splitter::string_end(std::string_view keyword) {
    const std::size_t first = next_quote(at_, text_.size());
    const std::string_view whole = text_.substr(at_, first - at_);
    const std::string_view line = whole.substr(0, whole.find('\n'));
    const bool closed_in_line = line.size() == whole.size() && first < text_.size();
    if (keyword == "SG_" && !closed_in_line && line.rfind('"') != none)
        return at_ + line.rfind('"');  // the unit ends in a backslash
    if (keyword == "SG_" && first < text_.size() && next_statement_line(at_, first) == first)
        return first;  // a unit may go on in the next line
    if (ends_with_its_line(keyword)) return at_ + line.size();
    const bool comment = keyword == "CM_";
    if (comment && ends_comment(first)) return first;

    const std::size_t limit = next_statement_line(at_, comment ? text_.size() : first);
    if (!comment && first < text_.size() && limit == first) return first;
    for (std::size_t quote = first; comment && quote < limit;
         quote = next_quote(quote + 1, limit)) {
        if (!ends_comment(quote)) continue;
        warn_({file_, line_}, "this comment has a quote in it that lacks a backslash");
        return quote;
    }
    warn_({file_, line_}, "this string lacks its closing quote");
    return limit;
}

bool Splitter::ends_comment(std::size_t quote) const {
    if (quote >= text_.size()) return false;
    const std::size_t next = text_.find_first_not_of(blanks, quote + 1);
    if (next == none || text_[next] == ';' || text_.substr(next).starts_with("//")) return true;
    return text_.substr(quote, next - quote).find('\n') != none &&
           starts_with_keyword(text_.substr(next));
}

/// The position of the next quote, or `limit`. A backslash escapes a quote, but not in `"C:\";` at
/// the end of a line.
std::size_t Splitter::next_quote(std::size_t from, std::size_t limit) const {
    const std::string_view text = text_.substr(0, limit);
    for (std::size_t at = text.find('"', from); at != none; at = text.find('"', at + 1)) {
        const std::size_t next = text_.find_first_not_of(' ', at + 1);
        const std::string_view after = text_.substr(std::min(next, text_.size()), 2);
        if (text_[at - 1] != '\\' || is_second_byte(text_, at - 1) || after == ";\n" ||
            after == ";")
            return at;
    }
    return limit;
}

/// The end of the line before the next statement, or `limit`.
std::size_t Splitter::next_statement_line(std::size_t from, std::size_t limit) const {
    const std::string_view text = text_.substr(0, limit);
    for (std::size_t at = text.find('\n', from); at != none; at = text.find('\n', at + 1)) {
        if (starts_with_keyword(text_.substr(at + 1))) return at;
    }
    return limit;
}

}  // namespace liftbench::dbc
