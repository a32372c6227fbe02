#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/scenario/frame_sender.hpp>
#include <liftbench/bench/scenario/log_player.hpp>

namespace liftbench::bench {

/// A stimulus or a fault that goes on, or is yet to begin.
struct Effect {
    std::string_view text;
    Time over = never;  ///< when it ends, on the scenario's clock
    std::variant<const Step*, const Fault*> begun;

    const Location& where() const {
        return std::visit([](const auto* each) -> const Location& { return each->where; }, begun);
    }
};

/// Does to the plant, the bus and the nodes what steps ask, and ends it when they ask. Steps and
/// faults must outlive the run.
class Effects {
public:
    Effects(Rig& rig, Faults& faults) : rig_{rig}, faults_{faults}, player_{rig} {}

    /// Injects one of a scenario's list of faults.
    void apply(const Fault& fault);
    /// Carries out a step. Does nothing for a step that only waits or checks.
    void apply(const Step& step);

    const std::vector<Effect>& under_way();

    /// A stimulus or a fault that has a length and has not run it yet, or null.
    const Effect* unfinished() const;

    /// A step whose frames are yet to be on the bus, or null. `awaits_bus` says if they still may.
    const Step* unsent() const;
    bool awaits_bus() const;

    /// The steps that have had no effect, each with the reason.
    std::vector<std::pair<const Step*, std::string_view>> without_effect() const;

private:
    void note(std::string_view text, Duration lasts, std::variant<const Step*, const Fault*> begun);
    void end(const Step* begun);
    void end(const Fault* begun) { faults_.end(*begun); }
    FrameSender& sender_of(const step::Send& send);
    SimulatedSender& node_of(const step::Set& set);
    template <typename Which>
    void end_each(Which which);

    Rig& rig_;
    Faults& faults_;
    std::map<BusIndex, FrameSender> senders_;
    LogPlayer player_;
    std::vector<const Step*> untyped_;
    std::vector<const Step*> unshown_;  // each `set` that has reached no frame
    std::vector<Effect> effects_;
    std::vector<const Step*> plant_steps_;
};

}  // namespace liftbench::bench
