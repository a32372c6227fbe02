#include <fmt/format.h>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

InputError::InputError(const Location& where, const std::string& cause)
    : UserError{where.line > 0 ? fmt::format("{}:{}: {}", where.file, where.line, cause)
                               : fmt::format("{}: {}", where.file, cause)} {}

}  // namespace liftbench
