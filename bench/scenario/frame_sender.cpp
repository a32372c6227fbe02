#include <liftbench/bench/scenario/frame_sender.hpp>

namespace liftbench::bench {

void FrameSender::begin(const step::Send& send) {
    rig_.connect(*this, "the scenario");
    send_frame(send.frame, Trigger::event);
    repeats_.erase(send.frame.id.raw());
    if (send.every < send.lasts) repeats_.try_emplace(send.frame.id.raw(), *this, send);
}

void FrameSender::end(const step::Send& send) {
    std::erase_if(repeats_, [&](const auto& repeat) { return repeat.second.origin == &send; });
}

FrameSender::Repeat::Repeat(FrameSender& sender, const step::Send& send)
    : origin{&send},
      end{send.lasts == never ? never : sender.rig_.simulator().now() + send.lasts},
      alarm{sender.rig_.simulator(), sim::Phase::nodes, [this, &sender, &send] {
                sender.send_frame(send.frame, Trigger::period);
                if (sender.rig_.simulator().now() + send.every < end) alarm.set_after(send.every);
            }} {
    alarm.set_after(send.every);
}

void FrameSender::send_frame(const Frame& frame, Trigger trigger) {
    enqueue(frame, trigger);
    rig_.plant().scenario_sent(frame.id);
}

}  // namespace liftbench::bench
