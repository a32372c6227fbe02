#pragma once

#include <vector>

#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/can_db/lift/names.hpp>

namespace liftbench::test {

inline Layout course_layout() {
    Layout layout{.floors = 8, .floor_height_mm = 5000};
    for (const int floor : {1, 3, 4, 5, 6, 7, 8}) layout.add({Floor{floor}, Hallway::front});
    for (const int floor : {1, 2, 7}) layout.add({Floor{floor}, Hallway::back});
    return layout;
}

/// Six nodes, for their NodeStatus. The first has every controller.
inline std::vector<LiftNode> six_nodes() {
    std::vector<LiftNode> nodes{{1, controllers_of(course_layout())}};
    for (int number = 2; number <= 6; ++number) nodes.push_back({number});
    return nodes;
}

}  // namespace liftbench::test
