#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/can_db/lift/names.hpp>

#include "support/files.hpp"

namespace liftbench::test {

using Table = std::vector<std::vector<std::string>>;

/// The rows of a table of reference values, without its header.
inline Table oracle(const std::string& name) {
    std::ifstream file{shared_dir() / "oracles" / name};
    Table rows;
    std::string line;
    std::getline(file, line);
    while (std::getline(file, line)) {
        std::istringstream cells{line};
        rows.emplace_back();
        for (std::string cell; cells >> cell;) rows.back().push_back(cell);
    }
    return rows;
}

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
