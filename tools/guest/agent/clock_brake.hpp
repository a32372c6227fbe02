#pragma once

#include <atomic>
#include <thread>

#include "posix.hpp"
#include "share_waits.hpp"

namespace liftbench::guest {

/// Nearly stops the guest's clock while the guest waits for the host.
///
/// When QEMU counts instructions, an idle CPU skips to its next timer at once, so a short wait for
/// the host could cost minutes. During such a wait a thread of idle priority keeps the CPU busy
/// with instructions that count as a nanosecond each but are slow to emulate. At other times it
/// sleeps, and idle time is still skipped.
class ClockBrake {
public:
    ClockBrake();
    ~ClockBrake();

    /// Waits for files are noticed unaided. This reports any other wait for the host.
    void hold(bool held);

private:
    void run(const std::stop_token& stop);
    void wake();

    ShareWaits share_waits_;
    Descriptor wakeup_;
    std::atomic<bool> held_ = false;
    std::jthread thread_;
};

}  // namespace liftbench::guest
