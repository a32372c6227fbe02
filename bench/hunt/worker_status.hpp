#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// What a worker is doing, in memory that it shares with its parent. So the parent can tell that it
/// hangs, and has the trial that it died of.
class WorkerStatus {
public:
    WorkerStatus();

    /// By the worker. Each action is written before it is done.
    void begin_run(std::uint64_t run);
    void begin(const Trial& trial);
    void write(std::size_t place, const Action& action);
    void beat(Time clock);
    bool told_to_stop() const { return page_->stop; }

    /// By the parent.
    void tell_to_stop() { page_->stop = true; }
    std::uint64_t run() const { return page_->run; }
    Time clock() const { return page_->clock; }

    /// Empty if the worker wrote over it.
    Trial trial(const Envelope& envelope) const;

    /// Call it often. Of the time since the last call it counts only a little, so a hunt that was
    /// stopped as a whole has no hung workers.
    bool hung();

    static constexpr Duration patience = 10s;

private:
    struct Page {
        std::atomic<std::uint64_t> beats;
        std::atomic<std::uint64_t> run;
        std::atomic<Time> clock;
        std::atomic<bool> stop;
        std::uint32_t seed;
        std::int32_t start;
        Time end;
        std::size_t count;
        std::array<Action, Trial::most_actions> actions;
    };

    struct Unmap {
        void operator()(Page* page) const;
    };

    std::unique_ptr<Page, Unmap> page_;
    std::uint64_t beats_seen_ = 0;
    Duration silence_{0};
    std::chrono::steady_clock::time_point looked_ = std::chrono::steady_clock::now();
};

/// What a run's death comes to. `how` is `was killed by signal 11 (Segmentation fault)`, or empty
/// if it hung.
RunFailure death_of(const WorkerStatus& status, const std::string& how);

}  // namespace liftbench::bench::hunt
