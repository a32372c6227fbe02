#include <liftbench/bench/rig/blank_result.hpp>

namespace liftbench::bench {

Result blank_result(const RunSpec& spec) {
    return {.name = spec.name,
            .building = spec.plant->name(),
            .bench = spec.bench.name,
            .seed = spec.seed,
            .bitrate = spec.bitrate,
            .firmware = firmware_of(spec.bench),
            .plant = spec.plant->blank_result(spec)};
}

}  // namespace liftbench::bench
