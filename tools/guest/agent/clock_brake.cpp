#include "clock_brake.hpp"

#include <array>

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>

namespace liftbench::guest {
namespace {

/// Spends much of the host's time and little of the guest's: QEMU works out an x87 logarithm in
/// software.
void dawdle() {
#ifdef __x86_64__
    constexpr int rounds = 200;
    for (int round = 0; round < rounds; ++round) {
        asm volatile("fld1; fldpi; fyl2x; fstp %%st(0)" ::: "st", "st(1)");
    }
#endif
}

}  // namespace

ClockBrake::ClockBrake()
    : wakeup_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an eventfd")),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

ClockBrake::~ClockBrake() {
    thread_.request_stop();
    wake();
}

void ClockBrake::hold(bool held) {
    if (!held_.exchange(held) && held) wake();
}

void ClockBrake::wake() { eventfd_write(wakeup_.get(), 1); }

void ClockBrake::run(const std::stop_token& stop) {
    const sched_param no_priority{};
    checked(sched_setscheduler(0, SCHED_IDLE, &no_priority), "take idle priority");
    while (!stop.stop_requested()) {
        if (share_waits_.any() || held_) {
            dawdle();
            sched_yield();  // Even idle priority gets a turn now and then while others can run.
            continue;
        }
        std::array<pollfd, 2> causes{
            {{share_waits_.descriptor(), POLLIN, 0}, {wakeup_.get(), POLLIN, 0}}};
        poll(causes.data(), causes.size(), -1);
        eventfd_t count = 0;
        eventfd_read(wakeup_.get(), &count);
    }
}

}  // namespace liftbench::guest
