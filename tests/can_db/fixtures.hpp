#pragma once

#include <vector>

#include <liftbench/can_db/host/message_table.hpp>
#include <liftbench/can_db/host/names.hpp>

namespace liftbench::test {

inline Layout course_layout() {
    Layout layout{.floors = 8, .floor_height_mm = 5000};
    for (const int floor : {1, 3, 4, 5, 6, 7, 8}) layout.add({Floor{floor}, Hallway::front});
    for (const int floor : {1, 2, 7}) layout.add({Floor{floor}, Hallway::back});
    return layout;
}

/// Six nodes, for their NodeStatus. The first has every controller.
inline std::vector<NodeIdentity> six_nodes() {
    std::vector<NodeIdentity> nodes;
    for (int number = 1; number <= 6; ++number) {
        nodes.push_back({"node" + std::to_string(number), number});
    }
    nodes.front().controllers = controllers_of(course_layout());
    return nodes;
}

}  // namespace liftbench::test
