#pragma once

#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

/// HallButtonControl or CarButtonControl: latches a press as a call, until the call is served.
class ButtonControl final : public Controller, private Listener {
public:
    static constexpr Duration period = 100ms;

    ButtonControl(Runtime& runtime, Button button);
    void step() override;

private:
    /// Steps at once on a press, however brief.
    void on_message(const Frame& frame) override;
    void update();
    bool pressed() const { return pressed_.value() || press_steps_ > 0; }
    bool served() const;

    Button button_;
    Mailbox<bool> pressed_;
    Mailbox<bool> at_landing_;
    Mailbox<DesiredFloor> desired_;
    DoorSwitches door_;
    Outbox<bool> lamp_;
    Outbox<bool> call_;
    bool pending_ = false;
    std::uint8_t press_steps_ = 0;
};

}  // namespace liftbench::firmware
