#pragma once

#include <cstdint>
#include <optional>

#include <liftbench/can_db/core/layout.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::firmware {

/// How long a door waits for people. Firmware is not told how quick they are, so the door starts
/// brisk, and waits longer once its openings keep ending with nobody having crossed.
class DoorPatience {
public:
    explicit DoorPatience(std::uint8_t reversals) : reversals_{reversals} {}

    void opening(std::optional<Floor> floor);

    /// The car's weight has changed, after the open door had waited this long for that.
    void crossed(Duration waited);
    void touched_someone() { touched_ = true; }
    void nudged_shut();

    /// The least time to stay open after opening, and after each crossing.
    Duration dwell() const;

    /// How many reversals to allow at a stop before nudging.
    int reversals() const { return reversals_; }

private:
    Duration trial_dwell() const;

    Duration needed_dwell_{0};
    std::uint64_t unused_floors_ = 0;  ///< opened at since anybody last crossed; bit 0 is floor 1
    std::uint8_t repeats_ = 0;         ///< further openings at those floors
    std::uint8_t reversals_;
    bool touched_ = false;  ///< at this opening
    bool crossed_ = false;  ///< at this opening
};

}  // namespace liftbench::firmware
