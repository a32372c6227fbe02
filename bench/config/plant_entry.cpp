#include <fmt/format.h>

#include <liftbench/bench/config/bench_source.hpp>
#include <liftbench/bench/config/plant_entry.hpp>
#include <liftbench/bench/user_plant/fmu.hpp>
#include <liftbench/bench/user_plant/plant_library.hpp>
#include <liftbench/bench/user_plant/user_plant_model.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {

std::shared_ptr<const PlantModel> read_own_plant(const BenchSource& source, const PlantType& type,
                                                 Duration grace) {
    const schema::PlantEntry& entry = source.file.plant();
    const auto at = [&](const std::string& key) { return source.lines.of("plant." + key); };
    if (entry.has_fmu() == entry.has_library())
        throw InputError{at("library"), "a plant needs either \"fmu\" or \"library\""};
    const std::string kind = entry.has_fmu() ? "fmu" : "library";
    for (const std::string key : {"outputs", "log"}) {
        if (!entry.has_fmu() && source.lines.has("plant." + key))
            throw InputError{at(key), fmt::format("only an FMU takes \"{}\"; remove it", key)};
    }
    PlantSettings settings{.file = source.existing_file(
                               entry.has_fmu() ? entry.fmu() : entry.library(), "plant." + kind),
                           .where = at(kind),
                           .logs_all = entry.log()};
    if (entry.has_step()) settings.step = from_seconds(entry.step());
    if (entry.has_timeout()) settings.timeout = from_seconds(entry.timeout());
    for (int i = 0; i < entry.parameters_size(); ++i) {
        const auto& given = entry.parameters(i);
        settings.parameters.push_back({given.name(),
                                       {given.values().begin(), given.values().end()},
                                       at(fmt::format("parameters.{}", i))});
    }
    for (int i = 0; i < entry.outputs_size(); ++i)
        settings.outputs.emplace_back(entry.outputs(i), at(fmt::format("outputs.{}", i)));
    return user_plant(type, grace,
                      entry.has_fmu() ? load_fmu(settings) : load_plant_library(settings));
}

}  // namespace liftbench::bench
