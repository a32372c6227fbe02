#include <algorithm>
#include <ranges>

#include <liftbench/bench/nodes/simulated_message.hpp>

namespace liftbench::bench {

void SimulatedMessage::apply(const step::Set& change, Time now) {
    for (const dbc::Assignment& value : change.values) {
        const double from =
            dbc::physical_of(info_->signals[value.signal], value_of(value.signal, now));
        // Nothing returns to a value that lies under a change which stays.
        if (change.lasts_for_good()) {
            std::erase_if(changes_,
                          [&](const Change& each) { return each.to.signal == value.signal; });
        }
        changes_.push_back({&change, value, from, now});
    }
    if (change.length) unshown_.push_back(&change);
    ramps_end_ = std::max(ramps_end_, now + change.ramp);
    rebuild();
}

void SimulatedMessage::undo(const step::Set& change) {
    std::erase_if(changes_, [&](const Change& each) { return each.origin == &change; });
    std::erase(unshown_, &change);
    rebuild();
}

// A plant may drive a signal a thousand times a second, so this writes into the pages as they are.
void SimulatedMessage::drive(const dbc::Assignment& value) {
    const auto given = std::ranges::find(base_, value.signal, &dbc::Assignment::signal);
    (given != base_.end() ? *given : base_.emplace_back()) = value;
    if (info_->on_change && info_->can_be_active()) return rebuild();
    for (dbc::Page& page : pages_) {
        if (is_on(page, value.signal)) write_raw(info_->signals[value.signal], page, value.raw);
    }
}

void SimulatedMessage::rebuild() {
    std::vector<dbc::Assignment> values = base_;
    for (const Change& change : changes_) values.push_back(change.to);
    pages_ = dbc::pages_of(*info_, values);
    if (page_ >= pages_.size()) page_ = 0;

    using enum dbc::Signal::Sending;
    const bool by_any = info_->sending.if_active &&
                        std::ranges::count(info_->signals, if_active, &dbc::Signal::sending) == 0;
    active_ = false;
    for (std::size_t place = 0; place < info_->signals.size() && !active_; ++place) {
        const dbc::Signal& signal = info_->signals[place];
        active_ = (by_any || signal.sending == if_active) && !signal.selects &&
                  !info_->protection.owns(place) && signal.bytes_needed() <= info_->length &&
                  value_of(place, never) != dbc::inactive_value(signal);
    }
}

dbc::Raw SimulatedMessage::value_of(std::size_t signal, Time now) const {
    const dbc::Signal& field = info_->signals[signal];
    for (const Change& change : std::views::reverse(changes_)) {
        if (change.to.signal == signal)
            return dbc::on_ramp(field, change.from, change.to.raw, now - change.since,
                                change.origin->ramp);
    }
    const auto given = std::ranges::find(base_, signal, &dbc::Assignment::signal);
    return given != base_.end() ? given->raw : dbc::start_value(field);
}

bool SimulatedMessage::is_on(const dbc::Page& page, std::size_t signal) const {
    return presence(*info_, info_->signals[signal], std::span{page}.first(info_->length)) ==
           dbc::Presence::present;
}

BusFrame SimulatedMessage::frame_of(std::size_t page, Time now) {
    std::erase_if(unshown_, [&](const step::Set* change) {
        return std::ranges::any_of(change->values, [&](const dbc::Assignment& each) {
            return is_on(pages_[page], each.signal);
        });
    });
    BusFrame frame = info_->initial;
    frame.data = pages_[page];
    if (now >= ramps_end_) return frame;
    for (const Change& change : changes_) {
        const std::size_t signal = change.to.signal;
        if (now < change.since + change.origin->ramp && is_on(pages_[page], signal))
            write_raw(info_->signals[signal], frame.data, value_of(signal, now));
    }
    return frame;
}

std::vector<BusFrame> SimulatedMessage::frames_showing(const step::Set& change, Time now) {
    std::vector<BusFrame> frames;
    std::vector<dbc::Assignment> unshown = change.values;
    std::erase_if(unshown, [&](const dbc::Assignment& each) {
        return !info_->signals[each.signal].multiplexer;
    });
    for (std::size_t page = 0; page < pages_.size(); ++page) {
        const auto is_here = [&](const dbc::Assignment& each) {
            return is_on(pages_[page], each.signal);
        };
        if (std::erase_if(unshown, is_here) > 0) frames.push_back(frame_of(page, now));
    }
    if (frames.empty()) frames.push_back(next_frame(now));
    return frames;
}

}  // namespace liftbench::bench
