#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/signal.hpp>

namespace liftbench::bench {

/// Each message as receivers last heard it, each wire as it stands, and their recent past.
class BusHistory final : private BusWatcher, private WireWatcher {
public:
    struct Value {
        Frame frame;  ///< at first the initial value; at rest, what the actuator then does
        Frame before;
        Time changed = never;
        Time delivered = never;
        bool at_rest = false;
        bool from_before_restart = false;  ///< the sender has restarted since this value came
    };

    /// `on_change` is called when one of the `watched` signals may have changed.
    BusHistory(Rig& rig, const std::vector<Signal>& watched, std::function<void()> on_change);

    /// `watch` watches one more signal. `watch_all` watches every message, but not its age.
    void watch(const Signal& signal);
    void watch_all();

    const Value& value(FrameId id) const { return rows_[row_of(id)].value; }

    /// Has `on_change` called for the next frame of this message, even if that is no different.
    void await(FrameId id) { rows_[row_of(id)].awaited = true; }

    /// The last frames of these signals, and the last changes of what their controllers read.
    /// Times count from `origin`.
    std::vector<std::string> evidence(const std::vector<Signal>& signals, Time origin) const;

private:
    struct Entry {
        Time time;
        Frame frame;
        std::string_view note;

        bool operator==(const Entry&) const = default;
    };

    struct Row {
        Value value;
        bool watched = false;
        bool age_watched = false;
        bool awaited = false;
        EndpointIndex sender = 0;  // the sender of the last frame delivered
        std::deque<Entry> frames;  // kept only if the message is watched
    };

    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    void wire_changed(const Frame& value) override;

    std::size_t row_of(FrameId id) const { return messages_.row(*messages_.find(id)); }
    void node_started(NodeIndex node);
    void change(const MessageInfo& message, const Frame& frame, bool at_rest);

    Rig& rig_;
    sim::Simulator& simulator_;
    const MessageSet& messages_;
    std::function<void()> on_change_;
    std::vector<Row> rows_;

    std::deque<Entry> changes_;
};

}  // namespace liftbench::bench
