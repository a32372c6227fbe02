#pragma once

#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/plant/lift/buffer.hpp>
#include <liftbench/plant/lift/motor_record.hpp>
#include <liftbench/plant/people/scorecard.hpp>

namespace liftbench::bench {

/// The lift's part of a result. Times are on the scenario's clock.
struct LiftResult final : PlantResult {
    plant::ServiceScore passengers;
    std::vector<std::string> stranded;  ///< the first few passengers who did not finish their trip
    std::optional<plant::BufferStrike> buffer;
    std::optional<plant::MotorRecord> motor;  ///< if the building has motor heat

    void store(schema::Result& stored) const override;
    std::vector<Row> work_rows(Duration duration) const override;
    std::vector<Row> part_rows() const override;
};

}  // namespace liftbench::bench
