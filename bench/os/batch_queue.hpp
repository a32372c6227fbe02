#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include <liftbench/bench/os/background_worker.hpp>

namespace liftbench::bench {

/// Carries output, once and in order, from one thread to a sink that runs on a thread of its own.
/// `Batch` is a string or a vector. Adding allocates only if the sink is a whole batch behind.
template <typename Batch>
class BatchQueue {
public:
    /// Sizes, counted in elements.
    struct Sizes {
        std::size_t batch;  ///< the sink is called when this many wait
        std::size_t most;   ///< `add` waits for the sink when this many wait
    };

    BatchQueue(Sizes sizes, std::function<void(const Batch&)> sink)
        : sizes_{sizes}, sink_{std::move(sink)} {
        for (Batch* batch : {&filling_, &emptying_}) {
            batch->resize(2 * sizes.batch);  // this also touches the pages
            batch->clear();
        }
    }
    BatchQueue(const BatchQueue&) = delete;
    BatchQueue& operator=(const BatchQueue&) = delete;

    /// The sink gets what is left.
    ~BatchQueue() { send(); }

    /// `append` adds to the end of the batch that it is given.
    template <typename Append>
    void add(Append append) {
        std::unique_lock lock{mutex_};
        const std::size_t before = filling_.size();
        append(filling_);
        const std::size_t after = filling_.size();
        lock.unlock();
        if (before < sizes_.batch && after >= sizes_.batch) send();
        if (after >= sizes_.most) drain();
    }

    /// The sink gets all that has been added, as soon as it can.
    void send() { worker_.ask(); }

    /// Does what `send` does, and waits for the sink. Throws what the sink has thrown.
    void drain() {
        send();
        worker_.wait();
    }

private:
    void empty() {
        emptying_.clear();
        {
            const std::lock_guard lock{mutex_};
            filling_.swap(emptying_);
        }
        sink_(emptying_);
    }

    Sizes sizes_;
    std::function<void(const Batch&)> sink_;
    InheritingMutex mutex_;
    Batch filling_;
    Batch emptying_;
    BackgroundWorker worker_{[this] { empty(); }};
};

}  // namespace liftbench::bench
