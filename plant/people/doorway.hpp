#pragma once

#include <algorithm>
#include <deque>

namespace liftbench::plant {

class Passenger;

/// Who may cross next. One person at a time; leaving goes before boarding, and otherwise the
/// first to come is the first served.
class Doorway {
public:
    void join_line(const Passenger& person, bool leaving) {
        (leaving ? leaving_ : boarding_).push_back(&person);
    }
    void leave_line(const Passenger& person) {
        for (auto* line : {&leaving_, &boarding_}) {
            const auto place = std::ranges::find(*line, &person);
            if (place != line->end()) line->erase(place);
        }
    }
    bool is_next(const Passenger& person) const {
        const auto& line = leaving_.empty() ? boarding_ : leaving_;
        return !occupied_ && !line.empty() && line.front() == &person;
    }

    void occupy() { occupied_ = true; }
    void vacate() { occupied_ = false; }

private:
    std::deque<const Passenger*> leaving_;
    std::deque<const Passenger*> boarding_;
    bool occupied_ = false;
};

}  // namespace liftbench::plant
