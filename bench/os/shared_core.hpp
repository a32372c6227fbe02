#pragma once

#include <cstdint>

#include <sched.h>

namespace liftbench::bench {

/// Keeps the calling thread on one core with a child that it takes turns with. Left alone, the
/// kernel wakes each on an idle core, which can take longer than the turn itself. Now and then both
/// are let go for a few turns, so that the kernel can move them away from other work.
class SharedCore {
public:
    explicit SharedCore(pid_t child) : child_{child} {
        known_ = sched_getaffinity(0, sizeof allowed_, &allowed_) == 0;
    }
    SharedCore(const SharedCore&) = delete;
    SharedCore& operator=(const SharedCore&) = delete;
    ~SharedCore() {
        if (known_) sched_setaffinity(0, sizeof allowed_, &allowed_);
    }

    void take_turn() {
        const std::uint32_t turn = turns_++ % round;
        if (turn == 0) confine(allowed_);
        if (turn != free_turns) return;
        cpu_set_t here{};
        CPU_SET(static_cast<std::size_t>(sched_getcpu()), &here);
        confine(here);
    }

private:
    static constexpr std::uint32_t round = 8192;
    static constexpr std::uint32_t free_turns = 64;

    void confine(const cpu_set_t& cores) const {
        if (!known_) return;
        for (const pid_t task : {child_, 0}) sched_setaffinity(task, sizeof cores, &cores);
    }

    pid_t child_;
    cpu_set_t allowed_{};
    bool known_ = false;
    std::uint32_t turns_ = 0;
};

}  // namespace liftbench::bench
