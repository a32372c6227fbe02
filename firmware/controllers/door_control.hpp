#pragma once

#include <array>

#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

/// Drives one door leaf.
class DoorControl final : public Controller {
public:
    static constexpr Duration period = 10ms;

    DoorControl(Runtime& runtime, Hallway hallway, Side side);
    void step() override;

private:
    enum class State : std::uint8_t { starting, closed, opening, open, closing, nudging };

    State next_state();
    DoorCommand command() const;

    bool car_ready() const;
    bool wanted_open() const;
    bool obstructed() const;
    bool may_close() const;
    Duration dwell() const;

    Runtime& runtime_;
    Hallway hallway_;
    Hoistway hoistway_;
    LevelSensors level_;
    Doors doors_;
    Scale scale_;
    Mailbox<bool> closed_;
    Mailbox<bool> opened_;
    std::array<Mailbox<bool>, 2> reversals_;
    Mailbox<DriveSpeed> speed_;
    Mailbox<DesiredFloor> desired_;
    Mailbox<std::uint32_t> desired_dwell_;
    Outbox<DoorCommand> motor_;
    Outbox<DoorCommand> motor_echo_;

    State state_ = State::starting;
    Time opened_at_{0};
    Time weight_changed_at_{0};
    std::uint16_t weight_ = 0;
    int reversals_at_stop_ = 0;
};

}  // namespace liftbench::firmware
