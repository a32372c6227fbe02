#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <liftbench/firmware/runtime/runtime.hpp>

namespace liftbench::firmware {

/// The pending calls, as the dispatcher hears them.
class Calls {
public:
    explicit Calls(Runtime& runtime);

    /// Reads the mailboxes. A stale call counts as none: nobody is left to clear it.
    void update();

    /// A full car has gone by the DOWN calls between these floors. Until those are served, the DOWN
    /// calls above them count as none; or else in a rush for the lobby it would always come full.
    void owe_down_calls(Floor above, Floor below) {
        owed_ |= (bit(above) - 1) & ~(2 * bit(below) - 1);
    }
    void forget_owed() {
        if (std::exchange(owed_, 0) != 0) update();
    }

    bool has(Button button) const {
        return (set(button) >> button.landing.floor.index() & 1U) != 0;
    }

    /// A call of this kind on either hallway: STOP for car calls, else a hall call's direction.
    bool has(Floor floor, Direction kind) const {
        return has({{floor, Hallway::front}, kind}) || has({{floor, Hallway::back}, kind});
    }
    bool any_at(Floor floor) const { return (floors_ >> floor.index() & 1U) != 0; }
    bool any_beyond(Floor floor, Direction direction) const;
    bool any_except_at(Floor floor) const { return (floors_ & ~bit(floor)) != 0; }

    /// The way to the nearest call on another floor, or STOP.
    Direction towards_nearest(Floor floor) const;

private:
    struct Source {
        Mailbox<bool> mailbox;
        Button button;
    };

    static constexpr std::uint64_t bit(Floor floor) { return std::uint64_t{1} << floor.index(); }
    static constexpr std::size_t set_index(Button button) {
        return 3 * index_of(button.landing.hallway) + index_of(button.direction);
    }
    std::uint64_t set(Button button) const { return sets_[set_index(button)]; }

    std::span<Source> sources_;
    std::array<std::uint64_t, 6> sets_{};  // floors with a call, by hallway and kind
    std::uint64_t floors_ = 0;
    std::uint64_t owed_ = 0;
};

}  // namespace liftbench::firmware
