#include <liftbench/firmware/runtime/timers.hpp>

namespace liftbench::firmware {

std::optional<TimerHandle> Timers::start(TimerListener& listener, Duration delay,
                                         std::uint32_t data) {
    if (delay < Duration{0} || delay >= never - clock_ || count_ == capacity) return std::nullopt;
    const Timer timer{clock_ + delay, TimerHandle{++started_}, &listener, data};
    std::size_t position = count_++;
    for (; position > 0 && running_[position - 1].due > timer.due; --position) {
        running_[position] = running_[position - 1];
    }
    running_[position] = timer;
    return timer.handle;
}

bool Timers::cancel(TimerHandle handle) {
    for (std::size_t position = 0; position < count_; ++position) {
        if (running_[position].handle != handle) continue;
        remove(position);
        return true;
    }
    return false;
}

void Timers::run() {
    const TimerHandle newest{started_};
    while (deadline() <= clock_ && running_[0].handle <= newest) {
        const Timer timer = running_[0];
        remove(0);
        timer.listener->on_timer(timer.data);
    }
}

void Timers::remove(std::size_t position) {
    for (--count_; position < count_; ++position) running_[position] = running_[position + 1];
}

}  // namespace liftbench::firmware
