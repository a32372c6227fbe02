#include <array>
#include <sstream>
#include <string>
#include <utility>

#include <fcntl.h>

#include <liftbench/bench/nodes/cpu_waits.hpp>

namespace liftbench::bench {

CpuWaits::CpuWaits(std::size_t nodes, OnWait on_wait)
    : on_wait_{std::move(on_wait)}, wanted_(nodes), slots_(nodes), worker_{[this] {
          for (Slot& slot : slots_) slot.read();
      }} {
    worker_.promote(Rank::sampler);
}

void CpuWaits::sample(Time time) {
    if (!worker_.idle()) return;
    report();
    for (std::size_t node = 0; node < slots_.size(); ++node) slots_[node].program = wanted_[node];
    unreported_ = time;
    worker_.ask();
}

void CpuWaits::finish() {
    worker_.wait();
    report();
}

void CpuWaits::report() {
    const std::optional<Time> time = std::exchange(unreported_, std::nullopt);
    if (!time) return;
    for (std::size_t node = 0; node < slots_.size(); ++node)
        on_wait_(node, *time, slots_[node].lately);
}

void CpuWaits::Slot::read() {
    lately = {};
    if (std::exchange(opened, program) != program) {
        total.reset();
        const std::string path = "/proc/" + std::to_string(program) + "/schedstat";
        file = Descriptor{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    }
    std::array<char, 96> text{};
    if (!file || pread(file.get(), text.data(), text.size() - 1, 0) <= 0) return;
    // The file's fields are nanoseconds on a CPU, nanoseconds waiting for one, and time slices.
    std::istringstream fields{text.data()};
    std::int64_t running = 0;
    std::int64_t waiting = 0;
    if (!(fields >> running >> waiting)) return;
    lately = Duration{waiting} - total.value_or(Duration{waiting});
    total = Duration{waiting};
}

}  // namespace liftbench::bench
