#include <chrono>
#include <condition_variable>
#include <cstring>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <liftbench/bench/os/priority.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration look_period = 20ms;

int own_policy() { return sched_getscheduler(0) & ~SCHED_RESET_ON_FORK; }

bool ordinary() { return own_policy() == SCHED_OTHER && getpriority(PRIO_PROCESS, 0) <= 0; }

// Without privilege the flag cannot be cleared again, and a call that tries to clear it is refused.
bool set_pacing(pid_t task, bool urgent) {
    const sched_param parameters{.sched_priority = urgent ? static_cast<int>(Rank::pacer) : 0};
    return sched_setscheduler(task, (urgent ? SCHED_FIFO : SCHED_OTHER) | SCHED_RESET_ON_FORK,
                              &parameters) == 0;
}

Duration read_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

// The kernel's own limit on real-time threads may be off, and otherwise acts after 950 ms.
void restrain(const std::stop_token& stop, pid_t task, clockid_t cpu_clock) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any alarm;
    for (bool urgent = true; !stop.stop_requested();) {
        const Clock::time_point began = Clock::now();
        const Duration before = read_clock(cpu_clock);
        alarm.wait_for(lock, stop, look_period, [] { return false; });
        // Among ordinary threads even one that never sleeps gets only a share.
        const Duration allowed = (Clock::now() - began) * (urgent ? 3 : 1) / 4;
        const bool modest = read_clock(cpu_clock) - before <= allowed;
        if (std::exchange(urgent, modest) != modest) set_pacing(task, modest);
    }
}

}  // namespace

bool promote(std::jthread& thread, Rank rank) {
    const sched_param parameters{.sched_priority = static_cast<int>(rank)};
    return ordinary() &&
           pthread_setschedparam(thread.native_handle(), SCHED_FIFO, &parameters) == 0;
}

Priority::Priority() : held_{own_policy() == SCHED_FIFO || own_policy() == SCHED_RR} {
    clockid_t cpu_clock{};
    if (!ordinary() || pthread_getcpuclockid(pthread_self(), &cpu_clock) != 0) return;
    warden_ = std::jthread{restrain, gettid(), cpu_clock};
    held_ = promote(warden_, Rank::warden) && set_pacing(0, true);
    if (held_) return;
    warden_ = {};
    set_pacing(0, false);
}

Priority::~Priority() {
    if (!warden_.joinable()) return;
    warden_ = {};
    set_pacing(0, false);
}

MemoryLock::MemoryLock() {
    constexpr int reserve = 4 << 20;
    mallopt(M_MMAP_THRESHOLD, 2 * reserve);
    mallopt(M_TRIM_THRESHOLD, 4 * reserve);
    std::vector<char> pages(reserve);
    explicit_bzero(pages.data(), pages.size());  // or the compiler would leave them out
    held_ = mlockall(MCL_CURRENT | MCL_ONFAULT) == 0;
}

MemoryLock::~MemoryLock() {
    if (held_) munlockall();
}

}  // namespace liftbench::bench
