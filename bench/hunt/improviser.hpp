#pragma once

#include <vector>

#include <liftbench/bench/hunt/referee.hpp>
#include <liftbench/bench/hunt/style.hpp>

namespace liftbench::bench::hunt {

/// Makes up a run's deeds as it goes, in one style, from what the lift is doing.
class Improviser {
public:
    /// What it goes by.
    struct View {
        Time now;
        Moments begun;
        const plant::Lift& lift;
        const Lookout& lookout;
        const Referee& referee;
    };

    Improviser(const Ground& ground, const Style& style, Dice& dice)
        : ground_{ground}, style_{style}, dice_{dice}, next_arrival_{style.from} {}

    /// Adds deeds for now or a little later. The referee may yet refuse them.
    void improvise(const View& view, std::vector<Deed>& deeds);

private:
    void add_arrivals(const View& view, std::vector<Deed>& deeds);
    Deed follow(const Tactic& tactic, const View& view);

    const Ground& ground_;
    const Style& style_;
    Dice& dice_;
    Time next_arrival_;
    Time calm_until_{0};
};

}  // namespace liftbench::bench::hunt
