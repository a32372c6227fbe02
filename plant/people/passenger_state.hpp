#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <liftbench/plant/people/trip.hpp>

namespace liftbench::plant {

/// This channel has a stream of PassengerState for each person in the building, labelled `passenger
/// 1` and so on. A value is written when they come, step in and step out. The entry goes when they
/// finish.
inline constexpr std::string_view passenger_channel = "passengers";

enum class Whereabouts : std::uint8_t { waiting, in_car, finished };

struct PassengerState {
    std::size_t number = 0;  ///< from 1, in order of arrival
    Trip trip;
    Whereabouts whereabouts = Whereabouts::waiting;

    /// The landing where they wait, came in, or finished. A wrong indicator can make them finish at
    /// the wrong one.
    Landing landing;
    Duration elapsed{0};      ///< since they came
    double satisfaction = 1;  ///< as of this step
};

}  // namespace liftbench::plant
