#pragma once

#include <cstddef>

namespace liftbench {

template <typename Enum>
constexpr std::size_t index_of(Enum value) {
    return static_cast<std::size_t>(value);
}

}  // namespace liftbench
