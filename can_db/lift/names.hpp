#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/core/catalogue.hpp>

namespace liftbench {

/// A message's name: `AtFloor_1_Front`, `Wire_DoorMotor_Front_Left`, or the ID in hex if it is not
/// in the catalogue.
std::string name_of(FrameId id);

/// A controller's name, such as `DoorControl_Front_Left`.
std::string name_of(ControllerId controller);

/// A landing's name, such as `floor 7 BACK`.
std::string name_of(Landing landing);

inline std::string_view name_of(Direction value) { return fields::directions.at(index_of(value)); }
inline std::string_view name_of(Hallway value) { return fields::hallways.at(index_of(value)); }
inline std::string_view name_of(Speed value) { return fields::speeds.at(index_of(value)); }
inline std::string_view name_of(Side value) { return value == Side::left ? "LEFT" : "RIGHT"; }

/// Every controller of a building.
std::vector<ControllerId> controllers_of(const Layout& layout);

}  // namespace liftbench
