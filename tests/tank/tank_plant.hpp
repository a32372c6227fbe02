#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/signal.hpp>
#include <liftbench/can_db/core/send_queue.hpp>

namespace liftbench::tank {

/// Its messages, both of one byte: the level in percent, and whether the pump runs.
inline constexpr FrameId level_id = FrameId::standard(0x120);
inline constexpr FrameId pump_id = FrameId::standard(0x520);
inline constexpr Duration level_period = 20ms;

/// What the step `drain` does.
struct Drain {
    double percent = 0;
};

/// The tank as it runs. It is half full at first, and the pump adds 20% a second.
class Tank final : public bench::Plant, private QueuedEndpoint {
public:
    explicit Tank(sim::Simulator& simulator) : simulator_{simulator} { sensor_.set(Time{0}); }

    Frame read(FrameId id) const override {
        return {id, 1, {static_cast<std::uint8_t>(std::lround(level()))}};
    }
    void write(const Frame& value) override { change(level(), value.data[0] != 0); }
    void rest(FrameId /*wire*/) override { change(level(), false); }

    sim::Channels& channels() override { return channels_; }
    Endpoint& endpoint() override { return *this; }
    void connect(bench::Rig& rig) override { rig_ = &rig; }

    double signal(std::size_t /*place*/) const override { return level(); }
    void watch_signals(std::function<void()> on_change) override {
        on_change_ = std::move(on_change);
    }
    bool flows(std::size_t /*place*/) const override { return true; }
    Time next_passing(std::size_t /*place*/, double value) const override {
        return bench::next_passing(course_, value, simulator_.now());
    }

    void apply(const bench::PlantAction& action) override {
        change(std::max(0.0, level() - std::any_cast<Drain>(action.what).percent), pumping_);
    }

    bool pumping() const { return pumping_; }

private:
    void receive(const Frame& /*frame*/) override {}
    double level() const { return course_.value(simulator_.now()); }

    void change(double from, bool pumps) {
        pumping_ = pumps && !overflowed_;
        course_ = sim::Segment::motion(simulator_.now(), from, pumping_ ? 20 : 0);
        full_.set(course_.crossing(100, sim::Crossing::rising, simulator_.now()));
        if (on_change_) on_change_();
    }

    void sense() {
        enqueue(read(level_id), Trigger::period);
        sensor_.set_after(level_period);
    }

    void overflow() {
        overflowed_ = true;
        change(100, false);
        rig_->findings().report("overflow", {}, "the tank ran over");
        rig_->halt("overflow", "the float switch stopped the pump");
    }

    sim::Simulator& simulator_;
    sim::Channels channels_;
    bench::Rig* rig_ = nullptr;
    std::function<void()> on_change_;
    sim::Segment course_ = sim::Segment::motion(Time{0}, 50, 0);
    bool pumping_ = false;
    bool overflowed_ = false;
    sim::Alarm sensor_{simulator_, sim::Phase::plant, [this] { sense(); }};
    sim::Alarm full_{simulator_, sim::Phase::plant, [this] { overflow(); }};
};

}  // namespace liftbench::tank
