#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/bench/scenario/log_player.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t player_capacity = 1024;

/// A log whose bus has a full queue tries again after this time.
constexpr Duration player_pause = 1ms;

}  // namespace

LogPlayer::BusEnd::BusEnd(LogPlayer& player, BusIndex bus)
    : FdEndpoint{bus, player_capacity}, player_{player} {
    ignore_priority();
    player.rig_.connect(*this, "the played log", bus);
}

// The simulated sender's counter goes on from the log's.
void LogPlayer::BusEnd::sent(const BusFrame& frame) {
    Rig& rig = player_.rig_;
    --player_.queued_;
    player_.progressed_ = rig.simulator().now();
    if (const MessageInfo* message = rig.messages().find_on_network(frame.bus_id()))
        rig.counters().sent(*message, frame);
}

LogPlayer::Playing::Playing(LogPlayer& player, const Step& of, const step::Play& log)
    : step{of},
      play{log},
      origin{player.rig_.simulator().now()},
      alarm{player.rig_.simulator(), sim::Phase::nodes,
            [this, &player] { player.advance(*this); }} {}

void LogPlayer::begin(const Step& step, const step::Play& play) {
    playing_.remove_if([](const Playing& each) { return !each.alarm.pending(); });
    latest_ = &step;
    advance(playing_.emplace_back(*this, step, play));
}

void LogPlayer::end(const step::Play& play) {
    playing_.remove_if([&](const Playing& each) { return &each.play == &play; });
}

const Step* LogPlayer::unsent() const {
    for (const Playing& each : playing_) {
        if (each.alarm.pending()) return &each.step;
    }
    return queued_ > 0 ? latest_ : nullptr;
}

/// A log stands in for the simulated senders of its frames, and so shares their faults.
bool LogPlayer::is_held_back(const BusFrame& frame) const {
    const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
    if (message == nullptr) return false;
    const Grace& grace = rig_.findings().grace();
    return grace.is_silenced(*message) || (message->from_dbc && message->node &&
                                           (!rig_.node(*message->node).health().powered ||
                                            grace.suffers(*message->node, Fault::Kind::unplug)));
}

void LogPlayer::advance(Playing& playing) {
    const Time now = rig_.simulator().now();
    for (; playing.next < playing.play.frames->size(); ++playing.next) {
        const auto& [time, frame] = (*playing.play.frames)[playing.next];
        if (playing.origin + time > now) return playing.alarm.set(playing.origin + time);
        if (is_held_back(frame)) continue;
        BusEnd& end = ends_.try_emplace(frame.bus, *this, frame.bus).first->second;
        if (end.waiting() >= player_capacity / 2) return playing.alarm.set_after(player_pause);
        ++queued_;
        progressed_ = now;
        end.enqueue(frame, Trigger::event);
        rig_.tell_plant_of_sent(frame);
    }
}

}  // namespace liftbench::bench
