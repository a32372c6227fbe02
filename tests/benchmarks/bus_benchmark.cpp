#include <bit>
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include <liftbench/bench/bus/bus.hpp>

namespace liftbench::bench {
namespace {

class Station final : public QueuedEndpoint {
public:
    void transmit(const Frame& frame) { enqueue(frame, Trigger::event); }
    void receive(const Frame& /*frame*/) override { ++received; }

    std::int64_t received = 0;
};

/// One station sends a counter to so many others. If that never wraps, the bus's cache is no help.
void carry(benchmark::State& state, std::uint64_t mask) {
    sim::Simulator simulator;
    Bus bus{simulator, {1'000'000}};
    std::vector<Station> stations(static_cast<std::size_t>(1 + state.range(0)));
    for (Station& station : stations) bus.connect(station);

    std::uint64_t count = 0;
    for ([[maybe_unused]] auto _ : state) {
        count = (count + 1) & mask;
        stations.front().transmit({FrameId::extended(0x100), 8, std::bit_cast<Payload>(count)});
        simulator.run_until(never);
    }
    std::int64_t received = 0;
    for (const Station& station : stations) received += station.received;
    if (received != state.iterations() * state.range(0)) state.SkipWithError("frames were lost");
}

BENCHMARK_CAPTURE(carry, cyclic, 0xFF)->Name("bus/cyclic")->Arg(1)->Arg(6)->Arg(32);
BENCHMARK_CAPTURE(carry, unique, UINT64_MAX)->Name("bus/unique")->Arg(1)->Arg(6)->Arg(32);

}  // namespace
}  // namespace liftbench::bench
