#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <sys/types.h>

#include <liftbench/bench/os/background_worker.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Samples how long the nodes' programs wait for a CPU. A thread of its own reads /proc, with a
/// real-time priority where that is allowed, so that what starves the nodes does not starve the
/// sampling.
class CpuWaits {
public:
    /// A node's main thread has waited `waited` between two samples. The later sample was at
    /// `time`.
    using OnWait = std::function<void(std::size_t node, Time time, Duration waited)>;

    CpuWaits(std::size_t nodes, OnWait on_wait);

    /// Watches `program` for the node from the next sample on, or nothing if it is 0. A program's
    /// first sample reports no wait.
    void watch(std::size_t node, pid_t program) { wanted_[node] = program; }

    /// Reports the last sample and begins another, unless the last is still being taken.
    void sample(Time time);

    /// Waits for the last sample, and reports it.
    void finish();

private:
    struct Slot {
        pid_t program = 0;
        pid_t opened = 0;
        Descriptor file;
        std::optional<Duration> total;
        Duration lately{0};

        void read();
    };

    void report();

    OnWait on_wait_;
    std::vector<pid_t> wanted_;
    std::optional<Time> unreported_;
    std::vector<Slot> slots_;  // owned by the worker unless it is idle
    BackgroundWorker worker_;
};

}  // namespace liftbench::bench
