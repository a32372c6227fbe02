#pragma once

#include <deque>

#include <liftbench/bench/replay/wire_trace.hpp>
#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/layout.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench::replay {

/// DriveSpeed as a builtin node reads it: at any instant, though a recording has it every 10 ms.
/// Between two events of the car its position is a cubic, which the states at both ends give.
class SpeedTrace final : public WireTrace {
public:
    struct Motion {
        Time time;
        double position_m = 0;
        double velocity_m_s = 0;
        bool sensed = true;  ///< false while the sensor is stuck
        bool jumps = false;  ///< the velocity just before may have been different
    };

    /// Throws UserError, which names `file`, for ratings that no lift has.
    SpeedTrace(const Ratings& ratings, const std::string& file);

    void sampled(Time time, const Frame& value) override;
    void plant_changed(Time time, const PlantEvent& event, bool sensed) override;
    void disturbed(Time time) override { disturbed_ = time; }
    /// A new command of the drive may stop the car at once, or set it off.
    void written(Time time, FrameId wire) override;

    void advance() override;
    void forget_before(Time time) override;
    std::optional<Frame> at(Time time) const override;
    Duration repeated_after(const Frame& value) const override;
    std::optional<Track::Sampled> margins(const MessageInfo& output) const override;

private:
    struct Reading {
        Time time;
        Frame value;
        bool jumps = false;
    };

    void add(Motion motion);

    Ratings ratings_;
    Time disturbed_ = never;
    Time commanded_ = never;
    std::deque<Reading> readings_;
    std::deque<Motion> motions_;
};

}  // namespace liftbench::bench::replay
