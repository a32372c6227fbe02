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

/// A thread that does one job whenever another asks, so that the pacer need not.
class BackgroundWorker {
public:
    explicit BackgroundWorker(std::function<void()> job);
    BackgroundWorker(const BackgroundWorker&) = delete;
    BackgroundWorker& operator=(const BackgroundWorker&) = delete;

    /// Waits for what has been asked.
    ~BackgroundWorker();

    void promote(Rank rank) { bench::promote(thread_, rank); }

    /// The job will begin after this call. It neither blocks nor allocates.
    void ask();

    /// Whether all that has been asked is done. What the job wrote may then be read.
    bool idle() const { return done_ == asked_; }

    /// Until it is idle. Throws what the job has thrown since the last wait.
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

/// Whoever holds it has the priority of whoever waits for it, so the pacer waits only a moment.
class InheritingMutex {
public:
    InheritingMutex();
    InheritingMutex(const InheritingMutex&) = delete;
    InheritingMutex& operator=(const InheritingMutex&) = delete;
    ~InheritingMutex() { pthread_mutex_destroy(&mutex_); }

    void lock() { pthread_mutex_lock(&mutex_); }
    void unlock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;  // an ordinary one, if the kernel has none
};

}  // namespace liftbench::bench
