#pragma once

#include <string>
#include <string_view>

#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::dbc {

/// Turns a file's names, units and labels into what is shown, and warns of the lines on which they
/// have bytes that are not valid in the encoding used.
class Texts {
public:
    Texts(const std::string& file, const Warn& warn) : file_{file}, warn_{warn} {}

    std::string shown(std::string_view text, int line);

private:
    const std::string& file_;
    const Warn& warn_;
    int last_line_ = 0;
    int lines_ = 0;
};

}  // namespace liftbench::dbc
