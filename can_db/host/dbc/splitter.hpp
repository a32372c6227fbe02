#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <liftbench/can_db/host/dbc/statement.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::dbc {

/// Cuts a file into statements, so that a fault in one does not reach the next.
class Splitter {
public:
    Splitter(std::string_view text, std::string file, const Warn& warn);

    std::optional<Statement> next();

private:
    std::optional<Token> scan(std::string_view keyword);
    bool skip_blanks();
    std::size_t comment_size();
    std::string_view scan_string(std::string_view keyword);
    std::size_t string_end(std::string_view keyword);
    bool ends_comment(std::size_t quote) const;
    std::size_t next_quote(std::size_t from, std::size_t limit) const;
    std::size_t next_statement_line(std::size_t from, std::size_t limit) const;
    void skip_symbol_list();

    std::string_view text_;
    std::string file_;
    const Warn& warn_;
    std::size_t at_ = 0;
    int line_ = 1;
    int last_line_ = 0;                  // the line on which the last token ended
    bool block_comments_ended_ = false;  // there is no further */
    std::optional<Token> held_;
};

}  // namespace liftbench::dbc
