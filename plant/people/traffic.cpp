#include <algorithm>
#include <iterator>

#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/plant/people/traffic.hpp>
#include <liftbench/plant/sim/random.hpp>

namespace liftbench::plant {
namespace {

using Pattern = Traffic::Pattern;

/// Draws floors evenly among those that have a landing, and then one of the floor's landings.
class Places {
public:
    Places(const Layout& layout, sim::RandomStream& random) : layout_{layout}, random_{random} {
        for (int number = 2; number <= layout.floors; ++number) {
            const Floor floor{number};
            if (has(floor, Hallway::front) || has(floor, Hallway::back)) upper_.push_back(floor);
        }
    }

    Landing lobby() { return on(Floor{1}); }

    /// The lobby, if the building has no upper floor but `except`.
    Landing upper(Floor except = Floor{1}) {
        if (upper_ == std::vector{except}) return lobby();
        for (;;) {
            const Floor floor =
                upper_[static_cast<std::size_t>(random_.between(0, std::ssize(upper_) - 1))];
            if (floor != except) return on(floor);
        }
    }

private:
    bool has(Floor floor, Hallway hallway) const { return layout_.has(Landing{floor, hallway}); }

    Landing on(Floor floor) {
        const Hallway hallway = random_.chance(0.5) ? Hallway::front : Hallway::back;
        return {floor, has(floor, hallway) ? hallway : opposite(hallway)};
    }

    const Layout& layout_;
    sim::RandomStream& random_;
    std::vector<Floor> upper_;
};

/// At lunch 45% come in, 45% go out, and 10% go between the upper floors.
Pattern one_persons_way(Pattern pattern, sim::RandomStream& random) {
    if (pattern != Pattern::lunch) return pattern;
    if (random.chance(0.1)) return Pattern::interfloor;
    return random.chance(0.5) ? Pattern::up_peak : Pattern::down_peak;
}

}  // namespace

std::vector<Trip> draw_trips(const Traffic& traffic, const Layout& layout, std::uint32_t seed) {
    sim::RandomStream random{traffic.seed.value_or(seed), "traffic"};
    Places places{layout, random};
    const Time last = traffic.first + std::min(traffic.lasts, longest_run);
    std::vector<Trip> trips;
    for (Time time = traffic.first; time <= last && trips.size() < traffic.count;
         time = sim::after(time, random.exponential(60 / traffic.per_minute))) {
        const Pattern way = one_persons_way(traffic.pattern, random);
        const Landing from = way == Pattern::up_peak ? places.lobby() : places.upper();
        const Landing to = way == Pattern::down_peak ? places.lobby() : places.upper(from.floor);
        trips.push_back({time, from, to});
    }
    return trips;
}

}  // namespace liftbench::plant
