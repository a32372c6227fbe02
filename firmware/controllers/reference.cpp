#include <liftbench/firmware/controllers/button_control.hpp>
#include <liftbench/firmware/controllers/car_position_control.hpp>
#include <liftbench/firmware/controllers/dispatcher.hpp>
#include <liftbench/firmware/controllers/door_control.hpp>
#include <liftbench/firmware/controllers/drive_control.hpp>
#include <liftbench/firmware/controllers/lantern_control.hpp>
#include <liftbench/firmware/controllers/reference.hpp>

namespace liftbench::firmware {

bool install_reference(Runtime& runtime, ControllerId controller) {
    const std::optional<Indices> at = indices_of(controller.type().shape, controller.instance);
    if (!at) return false;
    switch (controller.kind) {
    case ControllerKind::drive: return runtime.add<DriveControl>();
    case ControllerKind::dispatcher: return runtime.add<Dispatcher>();
    case ControllerKind::door: return runtime.add<DoorControl>(at->hallway, at->side);
    case ControllerKind::car_button:
    case ControllerKind::hall_button: return runtime.add<ButtonControl>(at->button());
    case ControllerKind::lantern: return runtime.add<LanternControl>(at->direction);
    case ControllerKind::car_position: return runtime.add<CarPositionControl>();
    }
    return false;
}

}  // namespace liftbench::firmware
