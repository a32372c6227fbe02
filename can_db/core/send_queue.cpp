#include <liftbench/can_db/core/send_queue.hpp>

namespace liftbench {

bool SendQueue::sort_in(const Entry& entry) {
    Entry* place = end_;
    while (!fifo_ && place != first_ && place[-1].key > entry.key) --place;

    if (entry.trigger == Trigger::period) {
        for (Entry* after = place; after != first_ && after[-1].key == entry.key; --after) {
            if (after[-1].trigger != Trigger::period) continue;
            *std::copy(after, place, after - 1) = entry;
            ++losses_.replaced;
            return true;
        }
    }
    if (size() + (sending_ ? 1 : 0) >= storage_.size()) {
        ++losses_.overflowed;
        return false;
    }
    insert(place, entry);
    return true;
}

void SendQueue::put_back(const Entry& entry) {
    Entry* place = first_;
    while (!fifo_ && place != end_ && place->key < entry.key) ++place;
    if (entry.trigger == Trigger::period) {
        for (const Entry* same = place; same != end_ && same->key == entry.key; ++same) {
            if (same->trigger != Trigger::period) continue;
            ++losses_.replaced;
            return;
        }
    }
    if (size() < storage_.size()) {
        insert(place, entry);
    } else {
        ++losses_.overflowed;
    }
}

void SendQueue::clear() {
    first_ = end_ = storage_.data();
    sending_ = false;
}

void SendQueue::insert(Entry* place, const Entry& entry) {
    const bool room_behind = end_ != storage_.data() + storage_.size();
    const bool room_ahead = first_ != storage_.data();
    if (room_ahead && (!room_behind || place - first_ < end_ - place)) {
        // With no room behind, all move to the front, or each later frame would move them again.
        Entry* const first = room_behind ? first_ - 1 : storage_.data();
        Entry* const gap = std::copy(first_, place, first);
        end_ = gap + 1 == place ? end_ : std::copy(place, end_, gap + 1);
        first_ = first;
        *gap = entry;
        return;
    }
    std::copy_backward(place, end_, end_ + 1);
    ++end_;
    *place = entry;
}

}  // namespace liftbench
