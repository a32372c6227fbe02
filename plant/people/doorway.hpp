#pragma once

#include <cstdint>
#include <map>

namespace liftbench::plant {

class Passenger;

/// A place in the order in which people came to a landing, or into the car.
using Ticket = std::uint64_t;

/// Who may cross next. One person at a time; leaving goes before boarding, and otherwise the
/// first to come is the first served.
class Doorway {
public:
    void join_line(Ticket ticket, Passenger& person, bool leaving) {
        (leaving ? leaving_ : boarding_).emplace(ticket, &person);
    }
    void leave_line(Ticket ticket) {
        leaving_.erase(ticket);
        boarding_.erase(ticket);
    }

    Passenger* first_boarding() const {
        return boarding_.empty() ? nullptr : boarding_.begin()->second;
    }
    bool is_next(const Passenger& person) const {
        return !occupied_ &&
               &person == (leaving_.empty() ? first_boarding() : leaving_.begin()->second);
    }

    void occupy() { occupied_ = true; }
    void vacate() { occupied_ = false; }

private:
    std::map<Ticket, Passenger*> leaving_;
    std::map<Ticket, Passenger*> boarding_;
    bool occupied_ = false;
};

}  // namespace liftbench::plant
