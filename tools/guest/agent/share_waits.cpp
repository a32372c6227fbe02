#include "share_waits.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <string>

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

namespace liftbench::guest {
namespace {

constexpr std::size_t page_size = 4096;
constexpr std::size_t ring_size = (1 + 256) * page_size;  // A header, then 43,000 samples.

/// A record with PERF_SAMPLE_TID and PERF_SAMPLE_ID.
struct Sample {
    perf_event_header header;
    std::uint32_t process;
    std::uint32_t thread;
    std::uint64_t event_id;
};

Descriptor open_tracepoint(const std::string& name) {
    perf_event_attr event{};
    std::ifstream id("/sys/kernel/tracing/events/9p/" + name + "/id");
    if (!(id >> event.config)) throw std::runtime_error("the kernel has no tracepoint " + name);
    event.type = PERF_TYPE_TRACEPOINT;
    event.size = sizeof event;
    event.sample_period = 1;
    event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_ID;
    event.wakeup_events = 1;
    constexpr int all_tasks = -1;
    constexpr int only_cpu = 0;
    constexpr int no_group = -1;
    const long descriptor =
        syscall(SYS_perf_event_open, &event, all_tasks, only_cpu, no_group, PERF_FLAG_FD_CLOEXEC);
    return Descriptor(static_cast<int>(checked(descriptor, "open a 9p tracepoint")));
}

/// Records are made of 8-byte words, and may wrap around the end of the ring.
Sample sample_at(const perf_event_mmap_page& ring, std::uint64_t position) {
    const auto* data = reinterpret_cast<const std::uint64_t*>(&ring) + ring.data_offset / 8;
    std::array<std::uint64_t, sizeof(Sample) / 8> words{};
    for (auto& word : words) {
        word = data[position % ring.data_size / 8];
        position += 8;
    }
    return std::bit_cast<Sample>(words);
}

}  // namespace

ShareWaits::ShareWaits()
    : requests_(open_tracepoint("9p_client_req")), responses_(open_tracepoint("9p_client_res")) {
    void* ring = mmap(nullptr, ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, requests_.get(), 0);
    if (ring == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "map a ring");
    ring_ = static_cast<perf_event_mmap_page*>(ring);
    checked(ioctl(responses_.get(), PERF_EVENT_IOC_SET_OUTPUT, requests_.get()), "share a ring");
    checked(ioctl(requests_.get(), PERF_EVENT_IOC_ID, &request_id_), "identify a tracepoint");
}

ShareWaits::~ShareWaits() { munmap(ring_, ring_size); }

bool ShareWaits::any() {
    read_records();
    // A thread that is killed before its request is even sent just ends.
    std::erase_if(waiting_threads_,
                  [](std::uint32_t thread) { return kill(static_cast<pid_t>(thread), 0) != 0; });
    return !waiting_threads_.empty();
}

void ShareWaits::read_records() {
    const auto head = std::atomic_ref(ring_->data_head).load(std::memory_order_acquire);
    for (auto position = ring_->data_tail; position < head;) {
        const Sample sample = sample_at(*ring_, position);
        position += sample.header.size;
        if (sample.header.type != PERF_RECORD_SAMPLE) {
            waiting_threads_.clear();  // Records were lost, and responses may be among them.
        } else if (sample.event_id == request_id_) {
            waiting_threads_.insert(sample.thread);
        } else {
            waiting_threads_.erase(sample.thread);
        }
    }
    std::atomic_ref(ring_->data_tail).store(head, std::memory_order_release);
}

}  // namespace liftbench::guest
