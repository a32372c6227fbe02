#include <utility>

#include <liftbench/bench/os/background_worker.hpp>

namespace liftbench::bench {

BackgroundWorker::BackgroundWorker(std::function<void()> job) : job_{std::move(job)} {
    sem_init(&bell_, 0, 0);
    thread_ = std::jthread{[this](const std::stop_token& stop) { serve(stop); }};
}

BackgroundWorker::~BackgroundWorker() {
    thread_.request_stop();
    sem_post(&bell_);
    thread_.join();
    sem_destroy(&bell_);
}

void BackgroundWorker::ask() {
    ++asked_;
    sem_post(&bell_);
}

void BackgroundWorker::wait() {
    std::unique_lock lock{mutex_};
    finished_.wait(lock, [this] { return idle(); });
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void BackgroundWorker::serve(const std::stop_token& stop) {
    while (!stop.stop_requested() || !idle()) {
        sem_wait(&bell_);
        const std::uint64_t asked = asked_;
        if (asked == done_) continue;
        std::exception_ptr thrown;
        try {
            job_();
        } catch (...) {
            thrown = std::current_exception();
        }
        const std::lock_guard lock{mutex_};
        if (!thrown_) thrown_ = std::move(thrown);
        done_ = asked;
        finished_.notify_one();
    }
}

InheritingMutex::InheritingMutex() {
    pthread_mutexattr_t attributes{};
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex_, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

}  // namespace liftbench::bench
