#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace liftbench::dbc {

/// A factor and an offset as a DBC writes them: whole numbers of 10^-`places`. A double has no
/// exact 0.1, so it would give 408 times that as 40.800000000000004.
struct DecimalScale {
    std::int64_t factor = 1;
    std::int64_t offset = 0;
    std::size_t places = 0;

    /// Appends the exact scaled value of a raw one, which is given by its sign and size.
    void append(std::string& text, bool negative, std::uint64_t size) const;
};

/// Nothing if the two numbers have too many digits between them.
std::optional<DecimalScale> decimal_scale(double factor, double offset);

}  // namespace liftbench::dbc
