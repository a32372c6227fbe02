#include <liftbench/can_db/core/send_queue.hpp>

namespace liftbench {

SendQueue::Entry* SendQueue::make_room(std::uint32_t key, Trigger trigger) {
    Entry* place = end_;
    while (!fifo_ && place != first_ && place[-1].key > key) --place;

    if (trigger == Trigger::period && !fifo_) {
        for (Entry* after = place; after != first_ && after[-1].key == key; --after) {
            if (after[-1].trigger != Trigger::period) continue;
            ++losses_.replaced;
            return std::copy(after, place, after - 1);
        }
    }
    if (size() + (sending_ ? 1 : 0) < storage_.size()) return open_gap(place);
    ++losses_.overflowed;
    return nullptr;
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
        *open_gap(place) = entry;
    } else {
        ++losses_.overflowed;
    }
}

void SendQueue::clear() {
    first_ = end_ = storage_.data();
    sending_ = false;
}

SendQueue::Entry* SendQueue::open_gap(Entry* place) {
    const bool room_behind = end_ != storage_.data() + storage_.size();
    const bool room_ahead = first_ != storage_.data();
    if (room_ahead && (!room_behind || place - first_ < end_ - place)) {
        // With no room behind, all entries move to the front, or each later frame would move them
        // again.
        Entry* const first = room_behind ? first_ - 1 : storage_.data();
        Entry* const gap = std::copy(first_, place, first);
        end_ = gap + 1 == place ? end_ : std::copy(place, end_, gap + 1);
        first_ = first;
        return gap;
    }
    std::copy_backward(place, end_, end_ + 1);
    ++end_;
    return place;
}

}  // namespace liftbench
