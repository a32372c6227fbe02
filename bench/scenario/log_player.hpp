#pragma once

#include <cstdint>
#include <list>
#include <map>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/scenario.hpp>

namespace liftbench::bench {

/// Carries out the step `play`: sends a log's frames at their times and in their order. If the bus
/// cannot keep up, they come late, and none is lost. The steps must outlive the run.
class LogPlayer {
public:
    explicit LogPlayer(Rig& rig) : rig_{rig} {}

    void begin(const Step& step, const step::Play& play);
    void end(const step::Play& play);

    /// A step that has frames which are yet to be on the bus, or null.
    const Step* unsent() const;
    /// When a frame was last queued or sent.
    Time progressed() const { return progressed_; }

private:
    class BusEnd final : public FdEndpoint {
    public:
        BusEnd(LogPlayer& player, BusIndex bus);

    private:
        bool wants(FrameId /*id*/) const override { return false; }
        bool deaf() const override { return true; }
        void sent(const BusFrame& frame) override;

        LogPlayer& player_;
    };

    struct Playing {
        Playing(LogPlayer& player, const Step& of, const step::Play& log);

        const Step& step;
        const step::Play& play;
        Time origin;
        std::size_t next = 0;
        sim::Alarm alarm;
    };

    bool is_held_back(const BusFrame& frame) const;
    void advance(Playing& playing);

    Rig& rig_;
    std::map<BusIndex, BusEnd> ends_;
    std::list<Playing> playing_;
    const Step* latest_ = nullptr;
    std::uint64_t queued_ = 0;  // frames that have not been on the bus yet
    Time progressed_{0};
};

}  // namespace liftbench::bench
