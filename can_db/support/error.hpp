#pragma once

#include <stdexcept>
#include <string>

namespace liftbench {

/// Bad input or set-up: something that the user can mend, and because of which nothing ran.
/// The message says where, what, and how to mend it.
class UserError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A place in a user's file. Line 0 is the file as a whole, or an option.
struct Location {
    std::string file;
    int line = 0;
};

/// A fault at a known place: `lunch.pass:14: floor 2 has no FRONT landing`.
class InputError : public UserError {
public:
    InputError(const Location& where, const std::string& cause);
};

}  // namespace liftbench
