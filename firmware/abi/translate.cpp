#include <cstddef>

#include <liftbench/firmware/abi/translate.hpp>

namespace liftbench::firmware {

// A board has no RAM for copies of the lists, so both sides read the same bytes.
static_assert(sizeof(LiftbenchController) == sizeof(ControllerId) &&
              offsetof(LiftbenchController, instance) == offsetof(ControllerId, instance));
static_assert(sizeof(LiftbenchPeriod) == sizeof(DeclaredPeriod) &&
              offsetof(LiftbenchPeriod, period) == offsetof(DeclaredPeriod, period));
static_assert(LIFTBENCH_NEVER == never.count() && LIFTBENCH_MS == Duration{1ms}.count());
static_assert(LIFTBENCH_WIRE_ID(0x0A, 3) == wire_id(network_id(Type::door_motor, 3)).raw());

LiftbenchConfig to_abi(const Config& config, std::span<std::byte> memory) {
    const Layout& layout = config.layout;
    const Ratings& ratings = config.ratings;
    return {.building = {.floors = layout.floors,
                         .floor_height_mm = layout.floor_height_mm,
                         .landings = {layout.landings[0], layout.landings[1]},
                         .fast_mm_s = ratings.fast_mm_s,
                         .slow_mm_s = ratings.slow_mm_s,
                         .level_mm_s = ratings.level_mm_s,
                         .acceleration_mm_s2 = ratings.acceleration_mm_s2,
                         .jerk_mm_s3 = ratings.jerk_mm_s3,
                         .floor_zone_mm = ratings.floor_zone_mm,
                         .mark_spacing_mm = ratings.mark_spacing_mm,
                         .capacity_tenth_lb = ratings.capacity_tenth_lb,
                         .levelling = ratings.levelling,
                         .instant_stop = ratings.instant_stop},
            .controllers = reinterpret_cast<const LiftbenchController*>(config.controllers.data()),
            .controller_count = config.controllers.size(),
            .periods = reinterpret_cast<const LiftbenchPeriod*>(config.periods.data()),
            .period_count = config.periods.size(),
            .memory = memory.data(),
            .memory_size = memory.size(),
            .image_crc = config.image_crc,
            .node_number = static_cast<std::uint8_t>(config.node_number),
            .reset_cause = static_cast<std::uint8_t>(config.reset_cause),
            .refresh_wires = config.refresh_wires};
}

Config from_abi(const LiftbenchConfig& config) {
    const LiftbenchBuilding& building = config.building;
    return {
        .layout = {building.floors,
                   building.floor_height_mm,
                   {building.landings[0], building.landings[1]}},
        .ratings = {.fast_mm_s = building.fast_mm_s,
                    .slow_mm_s = building.slow_mm_s,
                    .level_mm_s = building.level_mm_s,
                    .acceleration_mm_s2 = building.acceleration_mm_s2,
                    .jerk_mm_s3 = building.jerk_mm_s3,
                    .floor_zone_mm = building.floor_zone_mm,
                    .mark_spacing_mm = building.mark_spacing_mm,
                    .capacity_tenth_lb = building.capacity_tenth_lb,
                    .levelling = building.levelling,
                    .instant_stop = building.instant_stop},
        .controllers = {reinterpret_cast<const ControllerId*>(config.controllers),
                        config.controller_count},
        .periods = {reinterpret_cast<const DeclaredPeriod*>(config.periods), config.period_count},
        .node_number = config.node_number,
        .reset_cause = static_cast<ResetCause>(config.reset_cause),
        .image_crc = config.image_crc,
        .refresh_wires = config.refresh_wires};
}

}  // namespace liftbench::firmware
