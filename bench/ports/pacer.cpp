#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <liftbench/bench/ports/pacer.hpp>

namespace liftbench::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t timer_number = SIZE_MAX;

/// A port and a serial line for each of 255 nodes, and some more.
constexpr std::size_t most_ready = 1024;

int checked(int result) {
    if (result < 0) throw std::system_error{errno, std::generic_category(), "the pacer"};
    return result;
}

}  // namespace

Pacer::Pacer(sim::Simulator& simulator)
    : simulator_{simulator},
      epoch_{Clock::now() - simulator.now()},
      poller_{checked(epoll_create1(EPOLL_CLOEXEC))},
      timer_{checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC))} {
    listen(timer_.get(), timer_number);
}

void Pacer::watch(int descriptor, std::function<void()> drain, std::function<void()> flush) {
    listen(descriptor, watches_.size());
    watches_.push_back({std::move(drain), std::move(flush)});
}

void Pacer::listen(int descriptor, std::size_t number) {
    epoll_event event{.events = EPOLLIN, .data = {.u64 = number}};
    checked(epoll_ctl(poller_.get(), EPOLL_CTL_ADD, descriptor, &event));
}

Time Pacer::now() const { return Clock::now() - epoch_; }

Time Pacer::from_stamp(std::chrono::system_clock::time_point stamp) const {
    const Duration age = std::chrono::system_clock::now() - stamp;
    return now() - std::max(age, Duration{0});
}

void Pacer::run(const OnInstant& on_instant) {
    epoch_ = Clock::now() - simulator_.now();
    timer_due_ = Time::min();
    while (!simulator_.stopped()) catch_up(await(simulator_.next_due()), on_instant);
}

// Setting the timer also clears it, so it is never read.
void Pacer::set_timer(Time deadline) {
    if (std::exchange(timer_due_, deadline) == deadline) return;
    const Duration due = epoch_.time_since_epoch() + deadline;
    const itimerspec setting{.it_value = {.tv_sec = due / 1s, .tv_nsec = (due % 1s).count()}};
    checked(timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr));
}

/// Sleeps until the deadline or until there is input. All that arrived before the time that it
/// returns has been drained, so the simulator may go that far.
Time Pacer::await(Time deadline) {
    Time drained = now();
    const bool sleeps = deadline > drained;
    if (sleeps) set_timer(std::min(deadline, drained + 1s));
    std::array<epoll_event, most_ready> ready;  // NOLINT(*-member-init): the kernel fills it
    const int count = epoll_wait(poller_.get(), ready.data(), ready.size(), sleeps ? -1 : 0);
    if (count < 0 && errno == EINTR) return simulator_.now() - 1ns;
    for (const epoll_event& event :
         std::span{ready}.first(static_cast<std::size_t>(checked(count)))) {
        if (event.data.u64 == timer_number) {
            drained = std::max(drained, timer_due_);
        } else {
            watches_[event.data.u64].drain();
        }
    }
    return drained;
}

void Pacer::catch_up(Time limit, const OnInstant& on_instant) {
    Time flush_at = never;
    will_flush_ = true;
    for (Time due = simulator_.next_due(); due <= limit && !simulator_.stopped();
         due = simulator_.next_due()) {
        if (flush_at != never && now() >= flush_at) {
            flush();
            flush_at = never;
        }
        const Time began = now();
        flush_at = std::min(flush_at, began + longest_hold);
        on_instant(due, began - due);
        simulator_.run_until(due);
    }
    will_flush_ = false;
    flush();
}

void Pacer::flush() {
    for (const Watch& watch : watches_) watch.flush();
}

}  // namespace liftbench::bench
