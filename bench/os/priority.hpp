#pragma once

#include <cstdint>
#include <thread>

namespace liftbench::bench {

/// Priorities under SCHED_FIFO. All are below the kernel's threads for interrupts, which have 50.
enum class Rank : std::uint8_t { sampler = 9, pacer = 10, warden = 11 };

/// Gives a thread the priority `rank`, if that is allowed, and unless the caller was made nicer or
/// was given a policy. Returns whether it did.
bool promote(std::jthread& thread, Rank rank);

/// Runs the calling thread as the pacer while this object lives, on the terms of `promote`. No
/// child and no new thread inherits the priority. The thread drops to ordinary priority while it
/// hardly sleeps, as when it is overloaded or a user's library hangs. That lets other work on its
/// core go on.
class Priority {
public:
    Priority();
    Priority(const Priority&) = delete;
    Priority& operator=(const Priority&) = delete;
    ~Priority();

    /// Whether the thread has got a real-time policy, from this class or from the user.
    bool held() const { return held_; }

private:
    bool held_;
    std::jthread warden_;
};

/// While this object lives, the pages that the process has mapped stay in memory once they are
/// touched, if that is allowed. Later mappings are left out, since they would fail at the limit.
/// The constructor first grows the heap, so that what the plant allocates at a change needs no help
/// from the kernel.
class MemoryLock {
public:
    MemoryLock();
    MemoryLock(const MemoryLock&) = delete;
    MemoryLock& operator=(const MemoryLock&) = delete;
    ~MemoryLock();

    bool held() const { return held_; }

private:
    bool held_ = false;
};

}  // namespace liftbench::bench
