// bare_timer SECONDS fifo|other: the least that any pacer can be late on this machine. It sleeps on
// a timerfd until each millisecond, and prints how late it woke each time, in nanoseconds.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <sched.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

int main(int argc, char** argv) {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    if (argc != 3) return 2;
    std::vector<Clock::duration> lateness(1000 * std::strtoul(argv[1], nullptr, 10));
    const sched_param pacers{.sched_priority = 10};
    if (std::string_view{argv[2]} == "fifo" && sched_setscheduler(0, SCHED_FIFO, &pacers) != 0)
        return 1;
    mlockall(MCL_CURRENT);

    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    Clock::duration due = Clock::now().time_since_epoch();
    for (Clock::duration& late : lateness) {
        due += 1ms;
        const itimerspec setting{.it_value = {.tv_sec = due / 1s, .tv_nsec = (due % 1s) / 1ns}};
        std::uint64_t expiries = 0;
        if (timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, nullptr) != 0 ||
            read(timer, &expiries, sizeof expiries) < 0)
            return 1;
        late = Clock::now().time_since_epoch() - due;
    }
    for (const Clock::duration late : lateness) std::printf("%ld\n", static_cast<long>(late / 1ns));
}
