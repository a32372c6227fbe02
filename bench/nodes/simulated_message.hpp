#pragma once

#include <cstddef>
#include <vector>

#include <liftbench/bench/spec/scenario.hpp>

namespace liftbench::bench {

/// What a simulated node has to say in one message: its start values, and the changes that steps
/// have made. Of two changes to one signal, the later counts.
class SimulatedMessage {
public:
    explicit SimulatedMessage(const MessageInfo& info) : info_{&info} { rebuild(); }

    const MessageInfo& info() const { return *info_; }

    void apply(const step::Set& change, Time now);
    void undo(const step::Set& change);
    bool has(const step::Set& change) const {
        return std::ranges::count(changes_, &change, &Change::origin) > 0;
    }

    /// Whether a frame has had any signal of a change that has a length.
    bool has_shown(const step::Set& change) const {
        return std::ranges::count(unshown_, &change) == 0;
    }

    /// Gives a signal a value that lies under those of all changes.
    void drive(const dbc::Assignment& value);

    dbc::Raw value_of(std::size_t signal, Time now) const;

    /// Whether a signal that can make the message active differs from its inactive value.
    bool is_active() const { return active_; }

    /// The next page in turn.
    BusFrame next_frame(Time now) {
        const BusFrame frame = frame_of(page_, now);
        if (++page_ >= pages_.size()) page_ = 0;
        return frame;
    }

    /// As few frames as show all signals of a change. For a change of no signal, the next page.
    std::vector<BusFrame> frames_showing(const step::Set& change, Time now);

private:
    struct Change {
        const step::Set* origin;
        dbc::Assignment to;
        double from = 0;  ///< a ramp's first value
        Time since{0};
    };

    void rebuild();
    BusFrame frame_of(std::size_t page, Time now);
    bool is_on(const dbc::Page& page, std::size_t signal) const;

    const MessageInfo* info_;
    std::vector<dbc::Assignment> base_ = info_->start;  // the start values, and the driven ones
    std::vector<Change> changes_;
    std::vector<const step::Set*> unshown_;
    std::vector<dbc::Page> pages_;  // with each ramp at its end
    std::size_t page_ = 0;
    Time ramps_end_{0};
    bool active_ = false;
};

}  // namespace liftbench::bench
