#pragma once

#include <cstddef>
#include <deque>
#include <optional>

#include <liftbench/bench/replay/difference.hpp>

namespace liftbench::bench::replay {

/// Compares the recorded and the replayed outputs of one ID, by two rules. Each side's value is one
/// that the other holds within the tolerance. And the outputs pair off, within the tolerance.
///
/// A recording tells when a frame began on the bus, and not when the firmware handed it over. That
/// was after the bus last gave such a frame a chance, so a recorded frame has a span of times.
class Track {
public:
    /// The margins for an output that repeats a sampled quantity.
    struct Sampled {
        int (*amount)(const Frame&) = nullptr;
        int slack = 0;  ///< how far the amount may be from the other side's while that changes
        int error = 0;  ///< how far it may be at any time while the other side's is not 0
    };

    struct Rules {
        Duration tolerance{0};
        bool on_bus = false;

        /// A frame that has no partner is let pass now and then, as real clocks drift and stall.
        bool may_skip = false;

        std::optional<Sampled> sampled;
        bool is_node_status = false;
    };

    struct Output {
        BusFrame value;
        Time time;
        Time clock;
        bool excused = false;    ///< the output needs no counterpart, but may be one
        bool tentative = false;  ///< excused if the next output follows within the tolerance
        /// The next output replaces this one if it comes before the bus takes this one.
        bool replaceable = false;
    };

    Track(const Rules& rules, Time last_chance) : rules_{rules}, last_chance_{last_chance} {}

    /// Adds a recorded output. Calls come in order of time. For a wire, `began` is its time.
    void recorded(const Output& output, Time began);

    /// Adds a replayed output. Its time may be in the future. It never overtakes the output before
    /// it.
    void replayed(const Output& output);

    /// A frame of this ID that was handed over before `until` would have begun, at `from` or later.
    void chance(Time from, Time until);

    /// Judges all that lies more than the tolerance before `settled`, and can be judged yet.
    std::optional<Difference> judge(Time settled);

    /// Judges the rest, except the outputs from these times on, which may have been cut off.
    std::optional<Difference> close(Time recorded_from, Time replayed_from);

    std::size_t size() const { return recorded_.size() + replayed_.size(); }

    /// Whether all outputs are judged, and older than `time`.
    bool quiet_since(Time time) const;

private:
    struct Sample : Output {
        Time from;  // the output was made between `from` and `until`
        Time until;
        Time chance = never;  // for a replayed output: when the bus would have taken it
        bool paired = false;
    };
    using Samples = std::deque<Sample>;

    void append(Samples& side, const Sample& sample) const;
    void offer_bus(Time from, Time until);
    bool same_value(const BusFrame& a, const BusFrame& b) const;
    bool needs_partner(std::size_t replayed) const;
    bool holds(const Samples& side, const Sample& sample) const;
    bool pair(const Sample& recorded);
    bool let_pass();
    std::optional<Difference> judge_recorded(Time settled);
    std::optional<Difference> judge_replayed(Time settled);
    Difference describe(const Sample& sample, bool is_recorded, bool value_differs) const;
    void forget(Time settled);

    static constexpr int frames_a_skip = 100;
    static constexpr int most_credit = 2 * frames_a_skip;

    Rules rules_;
    Time last_chance_;
    Samples recorded_;
    Samples replayed_;
    std::size_t recorded_judged_ = 0;  // how many samples are judged, from the front
    std::size_t replayed_judged_ = 0;
    std::size_t had_chance_ = 0;
    int credit_ = most_credit;
};

/// Whichever of the two differences comes first.
std::optional<Difference> earlier(std::optional<Difference> a, std::optional<Difference> b);

}  // namespace liftbench::bench::replay
