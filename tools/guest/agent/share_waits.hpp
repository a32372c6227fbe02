#pragma once

#include <cstdint>
#include <set>

#include <linux/perf_event.h>

#include "posix.hpp"

namespace liftbench::guest {

/// Tells whether any thread in the guest is waiting for a file on the host, from the 9p client's
/// request and response tracepoints.
///
/// It follows threads, not a count: a killed thread's request gets no response, but the thread
/// cancels it with one more request, which does.
class ShareWaits {
public:
    ShareWaits();
    ShareWaits(const ShareWaits&) = delete;
    ShareWaits& operator=(const ShareWaits&) = delete;
    ~ShareWaits();

    /// Takes in what has happened since the last call, and returns whether any thread is waiting.
    bool any();
    /// Becomes readable when a request is made.
    int descriptor() const { return requests_.get(); }

private:
    void read_records();

    Descriptor requests_;
    Descriptor responses_;
    std::uint64_t request_id_ = 0;
    perf_event_mmap_page* ring_ = nullptr;
    std::set<std::uint32_t> waiting_threads_;
};

}  // namespace liftbench::guest
