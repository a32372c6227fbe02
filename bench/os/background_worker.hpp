#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include <pthread.h>
#include <semaphore.h>

#include <liftbench/bench/os/priority.hpp>

namespace liftbench::bench {

/// A thread that does one job whenever another thread asks, so that the pacer need not.
class BackgroundWorker {
public:
    explicit BackgroundWorker(std::function<void()> job);
    BackgroundWorker(const BackgroundWorker&) = delete;
    BackgroundWorker& operator=(const BackgroundWorker&) = delete;

    /// Waits until the jobs that were asked for are done.
    ~BackgroundWorker();

    void promote(Rank rank) { bench::promote(thread_, rank); }

    /// Asks for the job, which will begin after this call. The call neither blocks nor allocates.
    void ask();

    /// Whether all that has been asked is done. What the job wrote may then be read.
    bool idle() const { return done_ == asked_; }

    /// Waits until the worker is idle. Throws what the job has thrown since the last wait.
    void wait();

private:
    void serve(const std::stop_token& stop);

    std::function<void()> job_;
    sem_t bell_{};
    std::atomic<std::uint64_t> asked_{0};
    std::atomic<std::uint64_t> done_{0};
    std::mutex mutex_;
    std::condition_variable finished_;
    std::exception_ptr thrown_;
    std::jthread thread_;
};

/// A mutex with priority inheritance. Its holder gets the priority of any thread that waits for it,
/// so the pacer waits only a moment.
class InheritingMutex {
public:
    InheritingMutex();
    InheritingMutex(const InheritingMutex&) = delete;
    InheritingMutex& operator=(const InheritingMutex&) = delete;
    ~InheritingMutex() { pthread_mutex_destroy(&mutex_); }

    void lock() { pthread_mutex_lock(&mutex_); }
    void unlock() { pthread_mutex_unlock(&mutex_); }

private:
    /// An ordinary mutex if the kernel lacks inheritance.
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace liftbench::bench
