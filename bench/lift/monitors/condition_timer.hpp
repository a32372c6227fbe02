#pragma once

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

/// Remembers since when a condition has held, or until when it last did.
class ConditionTimer {
public:
    void set(bool holds, Time now) {
        if (holds == holds_) return;
        holds_ = holds;
        changed_ = now;
        ever_ = true;
    }

    bool holds() const { return holds_; }

    /// When the condition began to hold, or `never` while it does not hold.
    Time since() const { return holds_ ? changed_ : never; }

    /// Whether the condition held at any time from `time` on.
    bool held_since(Time time) const { return holds_ || (ever_ && changed_ >= time); }

private:
    bool holds_ = false;
    bool ever_ = false;
    Time changed_{0};
};

}  // namespace liftbench::bench
