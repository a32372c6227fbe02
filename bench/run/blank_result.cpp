#include <liftbench/bench/run/blank_result.hpp>

namespace liftbench::bench {

Result blank_result(const RunSpec& spec) {
    return {.name = spec.name,
            .building = spec.building.name,
            .bench = spec.bench.name,
            .seed = spec.seed,
            .bitrate = spec.bitrate,
            .firmware = firmware_of(spec.bench),
            .passengers = {.total = spec.trips.size()}};
}

}  // namespace liftbench::bench
