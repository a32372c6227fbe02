#include <bit>

#include <liftbench/firmware/controllers/calls.hpp>
#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

Calls::Calls(Runtime& runtime) {
    const Layout& layout = runtime.config().layout;
    std::size_t count = 0;
    layout.for_each_button([&](Button) { ++count; });
    sources_ = runtime.arena().create_array<Source>(count);
    if (sources_.empty()) return;
    auto source = sources_.begin();
    layout.for_each_button([&](Button button) {
        *source++ = {runtime.network().register_time_triggered(msg::call(button)), button};
    });
}

void Calls::update() {
    sets_ = {};
    for (const auto& [mailbox, button] : sources_) {
        if (!surely(mailbox)) continue;
        sets_[set_index(button)] |= bit(button.landing.floor);
    }
    std::uint64_t& front = sets_[set_index({{{}, Hallway::front}, Direction::down})];
    std::uint64_t& back = sets_[set_index({{{}, Hallway::back}, Direction::down})];
    owed_ &= front | back;
    if (owed_ != 0) {
        const std::uint64_t in_turn = 2 * std::bit_floor(owed_) - 1;
        front &= in_turn;
        back &= in_turn;
    }
    floors_ = 0;
    for (const std::uint64_t set : sets_) floors_ |= set;
}

bool Calls::any_beyond(Floor floor, Direction direction) const {
    if (direction == Direction::up) return floors_ >> floor.index() > 1;
    return direction == Direction::down && (floors_ & (bit(floor) - 1)) != 0;
}

Direction Calls::towards_nearest(Floor floor) const {
    if (!any_except_at(floor)) return Direction::stop;
    for (int distance = 1;; ++distance) {
        for (const Direction direction : up_and_down) {
            const Floor other{floor.number() + sign(direction) * distance};
            if (other.valid() && any_at(other)) return direction;
        }
    }
}

}  // namespace liftbench::firmware
