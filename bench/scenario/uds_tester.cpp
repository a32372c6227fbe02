#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <liftbench/bench/scenario/uds_tester.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/transfers/uds_names.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {
namespace {

// The high half of a frame's first byte.
constexpr int isotp_first_frame = 1;
constexpr int isotp_flow_control = 3;

/// "Go on", with no limit to a block and no gap between frames.
constexpr Payload go_on{0x30, 0, 0, 0xCC, 0xCC, 0xCC, 0xCC, 0xCC};

constexpr std::uint8_t negative_answer = 0x7F;
constexpr std::uint8_t response_pending = 0x78;

/// The smallest step of STmin.
constexpr Duration uds_poll_period = 100us;

constexpr std::size_t exchange_frames_shown = 8;
constexpr std::size_t answer_bytes_shown = 64;

}  // namespace

UdsTester::UdsTester(Rig& rig, BusIndex bus, std::function<void()> on_change)
    : FdEndpoint{bus},
      rig_{rig},
      on_change_{std::move(on_change)},
      poll_{rig.simulator(), sim::Phase::nodes, [this] { advance(); }} {
    rig.connect(*this, "the tester", bus);
}

void UdsTester::begin(const step::Uds& uds) {
    address_ = uds.address;
    wants_changed();
    request_ = uds.request;
    link_ = {uds.address.request, {}};
    link_.send(request_);
    // One frame holds 7 bytes. Of several, the first holds 6.
    frames_left_ = request_.size() <= 7 ? 1 : 1 + request_.size() / 7;
    answers_ = isotp_reassembler(
        {[this](const Transfer& whole) { take_answer(whole.data); },
         [this](const Transfer& /*part*/, std::string_view cause) { broken_ = cause; }});
    answer_.reset();
    broken_.clear();
    frames_.clear();
    pending_answers_ = 0;
    heard_ = premature_ = false;
    patience_ends_ = rig_.simulator().now() + step::Uds::patience;
    advance();
}

void UdsTester::end() {
    address_.reset();
    wants_changed();
    poll_.cancel();
}

void UdsTester::advance() {
    if (!address_ || unsent_ > 0 || !link_.sending()) return;
    if (const std::optional<Frame> frame = link_.next_frame(link_time())) {
        --frames_left_;
        return send(*frame);
    }
    poll_.set_after(uds_poll_period);
}

void UdsTester::send(const Frame& frame) {
    ++unsent_;
    queued_at_ = rig_.simulator().now();
    enqueue(address_.value_or(Diagnostics{}).as_sent(frame), Trigger::event);
}

void UdsTester::sent(const BusFrame& frame) {
    --unsent_;
    time_on_bus_ += rig_.simulator().now() - std::exchange(queued_at_, rig_.simulator().now());
    note(frame);
    advance();
}

void UdsTester::take(const BusFrame& frame) {
    if (!address_ || frame.length == 0 || answer_) return;
    const FrameId request_id = address_->request;
    note(frame);
    const int kind = frame.data[0] >> 4;
    if (kind == isotp_flow_control) {
        link_.receive(frame.classic(), link_time());
        return advance();
    }
    if (frames_left_ > 0) {
        premature_ = true;
        return;
    }
    const bool is_part = answers_->take({frame, rig_.simulator().now()});
    heard_ = heard_ || is_part;
    if (is_part && kind == isotp_first_frame) send({request_id, go_on.size(), go_on});
}

void UdsTester::take_answer(const std::vector<std::uint8_t>& bytes) {
    if (bytes != std::vector{negative_answer, request_.front(), response_pending}) {
        answer_ = bytes;
        return;
    }
    ++pending_answers_;
    patience_ends_ = rig_.simulator().now() + step::Uds::pending_patience;
}

void UdsTester::note(const BusFrame& frame) {
    if (frames_.size() == exchange_frames_shown) frames_.erase(frames_.begin());
    frames_.push_back(fmt::format("{:.4f} s  {}", to_seconds(rig_.clock()), format_frame(frame)));
    patience_ends_ = rig_.simulator().now() + step::Uds::patience;
    on_change_();
}

std::string UdsTester::trouble() const {
    if (unsent_ > 0) return "a frame of the tester did not get the bus in time";
    if (premature_) return "the node answered before it had the whole request";
    if (frames_left_ > 0)
        return "the node's flow control did not let the whole request through in time";
    if (!broken_.empty()) return "the answer broke off: " + broken_;
    if (pending_answers_ > 0)
        return fmt::format("no answer followed \"response pending\", which came {} time{}",
                           pending_answers_, pending_answers_ == 1 ? "" : "s");
    return heard_ ? "only a part of the answer came in time" : "no answer came in time";
}

bool fits_reply(const std::vector<std::uint8_t>& bytes, std::string_view reply) {
    const std::string digits = fmt::format("{:02x}", fmt::join(bytes, ""));
    const bool open_ended = reply.ends_with('*');
    if (open_ended) reply.remove_suffix(1);
    return std::ranges::equal(
        reply, open_ended ? digits.substr(0, reply.size()) : digits,
        [](char wanted, char digit) { return wanted == '?' || wanted == digit; });
}

std::string describe_answer(const std::vector<std::uint8_t>& bytes) {
    const std::span shown = std::span{bytes}.first(std::min(bytes.size(), answer_bytes_shown));
    const std::string meaning = uds_meaning(bytes).value_or(UdsMeaning{}).code;
    return fmt::format(
        "{:02X}{}{}", fmt::join(shown, " "),
        shown.size() < bytes.size() ? fmt::format(" ... ({} bytes)", bytes.size()) : "",
        meaning.empty() ? "" : " (" + meaning + ")");
}

}  // namespace liftbench::bench
