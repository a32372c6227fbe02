#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/plant/sim/random.hpp>

namespace liftbench::bench::hunt {

/// The random draws that a hunt needs. All use whole numbers, so every machine draws the same
/// values.
class RandomChoices : public sim::RandomStream {
public:
    using RandomStream::RandomStream;

    bool one_in(std::int64_t count) { return between(1, count) == 1; }

    std::size_t below(std::size_t count) {
        return static_cast<std::size_t>(between(0, static_cast<std::int64_t>(count) - 1));
    }

    const auto& among(const auto& choices) { return std::data(choices)[below(std::size(choices))]; }

    template <typename Value>
    Value one_of(std::initializer_list<Value> choices) {
        return among(choices);
    }

    /// A number from `least` to `most`, with each power of two equally likely. `least` must be
    /// above 0. If it exceeds `most`, the result is `most`.
    std::int64_t of_any_size(std::int64_t least, std::int64_t most) {
        if (least >= most) return most;
        const auto width = [](std::int64_t number) {
            return static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(number)));
        };
        const std::int64_t top = std::int64_t{1} << between(width(least), width(most));
        return between(std::max(least, top / 2), std::min(most, top - 1));
    }

    /// Draws a duration as `of_any_size` draws a number. All drawn times are whole milliseconds.
    Duration of_any_length(Duration least, Duration most) {
        return of_any_size(least / 1ms, most / 1ms) * 1ms;
    }
    Duration up_to(Duration most) { return between(0, most / 1ms) * 1ms; }
};

}  // namespace liftbench::bench::hunt
