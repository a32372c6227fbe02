#pragma once

#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

/// Lights one lantern while a door is not closed and the announced direction is its own.
class LanternControl final : public Controller {
public:
    static constexpr Duration period = 50ms;

    LanternControl(Runtime& runtime, Direction direction);
    void step() override;

private:
    bool about_to_open(Floor here) const;

    Direction direction_;
    Hoistway hoistway_;
    Doors doors_;
    Scale scale_;
    Mailbox<DesiredFloor> desired_;
    Outbox<bool> lantern_;
};

}  // namespace liftbench::firmware
