#include <algorithm>

#include <liftbench/bench/nodes/emulated_node.hpp>
#include <liftbench/bench/nodes/emulator_process.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {

using Input = schema::BoardInput;

EmulatedNode::EmulatedNode(Rig& rig, NodeIndex index, WirePort* bus_wires,
                           WirePort::Callbacks wire_callbacks, Callbacks callbacks)
    : rig_{rig},
      index_{index},
      bus_index_{rig.spec().bench.nodes[index].buses.front()},
      callbacks_{std::move(callbacks)},
      has_serial_wires_{has_serial_wires(rig.spec(), rig.spec().bench.nodes[index])},
      wires_{bus_wires},
      no_frame_{rig.simulator(), sim::Phase::nodes, [this] { start_listening(); }} {
    if (wires_ != nullptr) return;
    wire_callbacks.write = [this](const Frame& value) {
        if (live() && has_serial_wires_)
            tell(Input::serial).set_text(std::string{SlcanText{value}.view()});
    };
    wire_callbacks.live = [this](NodeIndex node) { return node == index_ && live(); };
    serial_wires_ = std::make_unique<WirePort>(rig.simulator(), rig.messages(), rig.wires(),
                                               std::move(wire_callbacks));
    wires_ = serial_wires_.get();
}

void EmulatedNode::power_on(ResetCause cause) {
    health_ = {.powered = true, .starts = health_.starts + 1};
    listening_ = on_bus_ = false;
    refused_at_.reset();
    counters_told_ = 0;
    tell(Input::start, static_cast<std::uint32_t>(cause));
}

void EmulatedNode::power_off() {
    health_ = {.starts = health_.starts};
    tell(Input::power_off);
    fall_silent();
}

void EmulatedNode::fall_silent() {
    no_frame_.cancel();
    offers_.clear();
    const bool sending = injected_.discard([](const Frame&) { return true; });
    if (std::exchange(on_wire_, std::nullopt) || sending) bus_->abort_send();
    lines_ = {};
    wires_->rest(index_);
}

void EmulatedNode::set_clock_drift(std::int32_t ppm) {
    clock_.set_drift(ppm, rig_.simulator().now());
    clock_rate_ = 1 + ppm / 1e6;
    for (const auto& [pin, watcher] : pin_watchers_) tell(Input::watch_pin, pin);
    callbacks_.has_input();
}

std::optional<std::string> EmulatedNode::activity() {
    return live() ? std::optional{callbacks_.activity()} : std::nullopt;
}

bool EmulatedNode::type(std::string_view text) {
    if (live()) tell(Input::serial).set_text(std::string{text});
    return live();
}

void EmulatedNode::drive_pin(Pin pin, const PinDrive& how) {
    put_drive(*tell(Input::drive_pin, pin.index()).mutable_drive(), how);
}

void EmulatedNode::watch_pin(Pin pin, const std::function<void(const PinState&)>& on_change) {
    pin_watchers_[pin.index()] = on_change;
    tell(Input::watch_pin, pin.index());
}

// A board may write a wire before it listens, and one with only lamps need never send a frame.
void EmulatedNode::wire_heard() {
    constexpr Duration time_to_finish_starting = 50ms;
    if (!std::exchange(health_.heard, true)) no_frame_.set_after(time_to_finish_starting);
}

// By a board's first frame, its serial port is surely listening too.
void EmulatedNode::frame_heard(const Frame& frame) {
    if (listening_) return;
    health_.heard = true;
    const MessageInfo* message = rig_.messages().find_on_network({frame.id, bus_index_});
    if (frame.id == node_status_id(rig_.spec().bench.nodes[index_].number) &&
        (message == nullptr || !message->from_dbc) &&
        node_status_in(frame).state == NodeState::fault)
        refused_at_ = rig_.simulator().now();
    start_listening();
}

void EmulatedNode::start_listening() {
    if (!std::exchange(listening_, true)) wires_->refresh();
}

Input& EmulatedNode::tell(Input::Kind kind, std::uint32_t number) {
    if (step_.inputs().empty()) callbacks_.has_input();
    Input& input = *step_.add_inputs();
    input.set_kind(kind);
    input.set_number(number);
    input.set_time_ns(clock_.read(rig_.simulator().now()).count());
    return input;
}

void EmulatedNode::hand_over(schema::BoardStep& step) {
    const ErrorCounters& counters =
        rig_.bus(bus_index_).counters(rig_.endpoint_of(index_, bus_index_));
    const auto both = static_cast<std::uint32_t>(counters.transmit << 16 | counters.receive);
    if (std::exchange(counters_told_, both) != both) tell(Input::counters, both);
    step.mutable_inputs()->Swap(step_.mutable_inputs());
    step.set_until_ns(clock_.read(rig_.simulator().now()).count());
}

void EmulatedNode::take(const schema::BoardReport& report) {
    wake_ = Time{report.wake_ns()};
    for (const schema::PinChanged& change : report.pins()) {
        PinState state = state_in(change);
        state.time = clock_.when_it_reads(state.time);
        state.hz *= clock_rate_;
        pin_watchers_.at(change.pin())(state);
    }
    if (!live()) return;
    on_bus_ = report.on_bus();
    take_serial(report.serial());
    for (const std::string& line : report.lines()) callbacks_.output(line);
    if (report.offers_changed()) take_offers(report);
    if (!report.failure().empty()) fail({"stopped: " + report.failure(), {"chip stopped"}});
}

void EmulatedNode::fail(NodeFailure failure) {
    health_.failure = std::move(failure);
    fall_silent();
}

void EmulatedNode::take_serial(std::string_view bytes) {
    for (const char byte : bytes) {
        const std::optional<std::string_view> line = lines_.feed(byte);
        if (!line) continue;
        const std::optional<Frame> value = has_serial_wires_ ? parse_slcan(*line) : std::nullopt;
        if (value) {
            wires_->take(*value);
        } else {
            callbacks_.output(*line);
        }
    }
}

/// A chip does not say why it sends a frame, so this goes by the frame's message.
Trigger EmulatedNode::trigger_of(FrameId id) const {
    const MessageInfo* message = rig_.messages().find(id);
    return message != nullptr && message->periodic() ? Trigger::period : Trigger::event;
}

// A delay lies between the chip and the bus, or it would hold up all of the chip's mailboxes.
void EmulatedNode::take_offers(const schema::BoardReport& report) {
    const std::vector<Offer> before = std::exchange(offers_, {});
    for (const schema::BoardOffer& entry : report.offers()) {
        const auto known = std::ranges::find(before, entry.ticket(), &Offer::ticket);
        if (known != before.end()) {
            offers_.push_back(*known);
        } else if (bus_->hold_back(*this, frame_in(entry), trigger_of(frame_in(entry).id))) {
            tell(Input::sent, entry.ticket());
            frame_heard(frame_in(entry));
        } else {
            offers_.push_back(
                {entry.ticket(), frame_in(entry), entry.once(), rig_.simulator().now()});
        }
    }
    if (!offers_.empty()) bus_->request_arbitration();
}

bool EmulatedNode::queue(const Frame& frame, Trigger trigger) {
    bus_->request_arbitration();
    return injected_.push(frame, trigger);
}

const Frame* EmulatedNode::offer() const {
    const Frame* injected = injected_.best();
    if (offers_.empty()) return injected;
    const Frame& own = offers_.front().frame;
    return injected != nullptr && injected->id.arbitration_key() <= own.id.arbitration_key()
               ? injected
               : &own;
}

void EmulatedNode::send_started() {
    if (offer() == injected_.best()) return injected_.start();
    on_wire_ = offers_.front();
    tell(Input::send_started, offers_.front().ticket);
}

void EmulatedNode::send_ended(SendResult result) {
    const std::optional<Offer> ended = std::exchange(on_wire_, std::nullopt);
    if (!ended) {
        injected_.finish(result);
        return;
    }
    tell(result == SendResult::sent ? Input::sent : Input::send_failed, ended->ticket);
    if (result == SendResult::sent) frame_heard(ended->frame);
    if (result == SendResult::sent || ended->once)
        std::erase_if(offers_, [&](const Offer& each) { return each.ticket == ended->ticket; });
}

void EmulatedNode::receive(const Frame& frame) {
    if (!live()) return;
    put_frame(tell(Input::frame), frame);
    if (offers_.empty() || !offers_.front().once) return;
    const Time began = rig_.simulator().now() -
                       bit_times(frame_bits(frame), rig_.spec().rates(bus_index_).nominal);
    if (offers_.front().since > began) return;
    tell(Input::outranked, offers_.front().ticket);
    offers_.erase(offers_.begin());
}

}  // namespace liftbench::bench
