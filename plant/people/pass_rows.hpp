#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::plant {

inline constexpr std::string_view pass_line_form =
    R"(write "time floor hallway floor hallway", such as "9.6s 7 BACK 3 FRONT")";

/// Time, start floor, start hallway, end floor and end hallway, as text.
using PassRow = std::array<std::string, 5>;

/// Finds the rows among the lines of one `.pass` file, as editors and spreadsheets save them. All
/// functions throw InputError.
class PassRows {
public:
    /// The row on this line, or nothing for an empty line, a comment, a title or a header.
    std::optional<PassRow> read(std::string_view line, const Location& where);

    /// Must be called after the last line.
    void finish() const;

private:
    /// What a header said, where it names all five columns.
    struct Columns {
        char separator;
        std::array<std::size_t, 5> places;
    };

    void read_header(std::string_view line, const Location& where);
    std::vector<std::string> fields_of(std::string_view line) const;

    std::optional<Columns> columns_;
    std::string time_unit_;
    bool in_body_ = false;

    /// Text above the first row is a title if a header follows it, and otherwise this error.
    std::optional<InputError> stray_;
};

}  // namespace liftbench::plant
