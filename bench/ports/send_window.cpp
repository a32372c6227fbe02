#include <algorithm>

#include <liftbench/bench/ports/send_window.hpp>

namespace liftbench::bench {

void SendWindow::expect_no_answers() {
    answers_ = Answers::no;
    unanswered_.clear();
}

bool SendWindow::holds(FrameId id) const {
    return std::ranges::find(unanswered_, id, &BusFrame::id) != unanswered_.end();
}

bool SendWindow::has_room_for(const BusFrame& frame) const {
    if (answers_ != Answers::yes) return unanswered_.size() < FrameDevice::most_unanswered;
    return unanswered_.size() < width_ && !holds(frame.id);
}

void SendWindow::sent(const BusFrame& frame) {
    if (answers_ != Answers::no) unanswered_.push_back(frame);
}

BusFrame SendWindow::take_oldest() {
    const BusFrame frame = unanswered_.front();
    unanswered_.pop_front();
    answers_ = Answers::yes;
    waiting_since_ = never;
    return frame;
}

void SendWindow::taken() {
    if (unanswered_.empty()) return;
    take_oldest();
    width_ = std::min(width_ + 1, widest);
}

// While the adapter is full, one frame at a time is enough to learn when it has room again.
std::optional<BusFrame> SendWindow::refused() {
    width_ = 1;
    if (!unanswered_.empty()) {
        const BusFrame frame = take_oldest();
        if (!holds(frame.id)) return frame;
    }
    ++lost_;
    return std::nullopt;
}

void SendWindow::supervise(Time now) {
    if (unanswered_.empty()) return;
    waiting_since_ = std::min(waiting_since_, now);
    if (answers_ == Answers::unknown && now - waiting_since_ >= wait_for_first_answer)
        return expect_no_answers();
    if (now - waiting_since_ < longest_wait) return;
    lost_ += static_cast<std::uint32_t>(unanswered_.size());
    unanswered_.clear();
    waiting_since_ = never;
}

}  // namespace liftbench::bench
