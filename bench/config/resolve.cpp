#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/config/bench_file.hpp>
#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

double option_value(const std::string& option, const std::string& text, std::string_view unit,
                    double least, double most) {
    const double value = parse_quantity(text, unit, {option});
    if (value < least || value > most) {
        throw InputError{{option},
                         fmt::format("{0} is out of range; give {1}{3} to {2}{3}", quote(text),
                                     least, most, unit)};
    }
    return value;
}

std::uint32_t whole_option(const std::string& option, const std::string& text,
                           std::string_view unit, double least, double most) {
    const double value = option_value(option, text, unit, least, most);
    if (std::abs(value - std::round(value)) > 1e-6) {
        throw InputError{{option}, fmt::format("{} is not a whole number", quote(text))};
    }
    return static_cast<std::uint32_t>(std::llround(value));
}

}  // namespace

const RunSpec& BenchCache::load(const Options& options) {
    const std::pair key{options.building.value_or(options.plant->default_settings()),
                        options.bench.value_or("virtual")};
    if (const auto found = loaded_.find(key); found != loaded_.end()) return found->second;
    RunSpec spec{.plant = options.plant->load(key.first, options.encoding)};
    spec.bench = load_bench(key.second, *spec.plant, options.encoding);
    spec.messages = std::make_shared<const MessageSet>(spec.plant->messages(spec.bench));
    return loaded_[key] = std::move(spec);
}

RunSpec resolve(const Options& options) {
    BenchCache cache;
    return resolve(options, cache);
}

RunSpec resolve(const Options& options, BenchCache& cache) {
    RunSpec spec = cache.load(options);
    for (const std::string& port : options.ports) add_port(spec.bench, port, {"--port"});
    spec.realtime =
        options.realtime || !spec.bench.interfaces().empty() || spec.bench.has(Placement::external);
    spec.bitrate = options.bitrate ? whole_option("--bitrate", *options.bitrate, "bit/s", 1e4, 1e6)
                                   : spec.bench.bitrate.value_or(spec.plant->bitrate());
    if (options.seed) spec.seed = whole_option("--seed", *options.seed, "", 0, UINT32_MAX);
    if (options.drop) spec.drop_percent = option_value("--drop", *options.drop, "%", 0, 100);
    if (options.duration) {
        spec.duration = from_seconds(
            option_value("--duration", *options.duration, "s", 0.001, to_seconds(longest_run)));
    }
    return spec;
}

}  // namespace liftbench::bench
