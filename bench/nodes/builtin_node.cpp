#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/config/node_config.hpp>
#include <liftbench/bench/library/library_firmware.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/can_db/host/text.hpp>
#include <liftbench/firmware/abi/translate.hpp>
#include <liftbench/firmware/controllers/reference.hpp>

namespace liftbench::bench {
namespace {

struct Memory {
    firmware::AmpleMemory bytes;
};

class ReferenceFirmware final : private Memory, public firmware::Runtime {
public:
    // NOLINTNEXTLINE(*-member-init): the arena initialises what it hands out
    ReferenceFirmware() : Runtime{firmware::install_reference, bytes} {}
};

/// Time must pass, or firmware that always wants a poll at once would stop the clock.
constexpr Duration least_pause = 1us;
constexpr int most_polls_at_an_instant = 16;

std::uint32_t network_number(FrameId id) { return id.raw() - FrameId::extended(0).raw(); }

}  // namespace

std::unique_ptr<firmware::Firmware> make_reference_firmware() {
    return std::make_unique<ReferenceFirmware>();
}

BuiltinNode::BuiltinNode(const RunSpec& run, NodeIndex index, sim::Simulator& simulator,
                         Wires& wires)
    : spec_{run.bench.nodes[index]},
      index_{index},
      simulator_{simulator},
      wires_{wires},
      config_{node_config(run, spec_)},
      has_speed_wire_{wires.speed_wire().node == index},
      alarm_{simulator, sim::Phase::nodes, [this] { poll(); },
             static_cast<std::uint16_t>(1 + index)} {
    if (spec_.fifo) ignore_priority();
}

std::unique_ptr<firmware::Firmware> BuiltinNode::make_firmware() {
    if (spec_.library.empty()) return spec_.firmware ? spec_.firmware() : make_reference_firmware();
    try {
        if (!library_) library_.emplace(spec_.library);
        // The bus may be in the middle of a delivery, so the node falls silent at its next poll.
        return load_firmware(*library_, [this](const std::string& how) {
            failure_ = how;
            request_poll();
        });
    } catch (const UserError& error) {
        throw UserError{fmt::format("node {}: {}", quote(spec_.name), error.what())};
    }
}

void BuiltinNode::power_on(ResetCause cause) {
    if (firmware_) power_off();
    failure_.reset();
    firmware_ = make_firmware();
    config_.reset_cause = cause;
    clock_.restart(simulator_.now());
    ++starts_;
    heard_ = false;
    const bool refused = !firmware_->start(config_, *this) && !failure_;
    if (refused && starts_ == 1) {
        power_off();
        throw UserError{
            fmt::format("the firmware of node {} refused its configuration; check that "
                        "it implements every controller that the bench gives it",
                        quote(spec_.name))};
    }
    // It took the same configuration before, so this is no mistake in the bench file.
    if (refused) failure_ = refused_after_reset;
    if (failure_) {
        fall_silent();
        return on_failure();
    }
    wires_.send_inputs(*this);
    request_poll();
}

void BuiltinNode::power_off() {
    if (failure_ && firmware_) on_failure();
    failure_.reset();
    heard_ = false;
    fall_silent();
}

Health BuiltinNode::health() const { return {firmware_ || failure_, heard_, starts_, failure_}; }

void BuiltinNode::fall_silent() {
    firmware_.reset();
    wanted_.reset();
    wants_other_ids_ = false;
    wants_changed();
    wire_changes_.clear();
    speed_ = {};
    alarm_.cancel();
    discard([](const Frame&) { return true; });
    wires_.rest(index_);
}

void BuiltinNode::set_clock_drift(std::int32_t ppm) {
    clock_.set_drift(ppm, simulator_.now());
    if (firmware_) request_poll();
}

bool BuiltinNode::wants(FrameId id) const {
    const std::uint32_t number = network_number(id);
    return number < network_ids ? wanted_[number] : wants_other_ids_;
}

void BuiltinNode::receive(const Frame& frame) {
    if (wires_may_have_changed()) return receive_after_wires(frame);
    firmware_->frame_received(frame, clock());
}

[[gnu::noinline, gnu::flatten]] void BuiltinNode::receive_after_wires(const Frame& frame) {
    update_wires();
    firmware_->frame_received(frame, clock());
}

void BuiltinNode::sent(const Frame& frame) {
    if (wires_may_have_changed()) update_wires();
    firmware_->frame_sent(frame, clock());
}

// The change may come from this firmware's own write, so it waits for the next entry.
void BuiltinNode::wire_changed(const Frame& value) {
    if (!firmware_) return;
    if (value.id != wires_.speed_wire().id) {
        wire_changes_.push_back(value);
    } else if (value == speed_) {
        return;
    }
    request_poll();
}

bool BuiltinNode::send(const Frame& frame, Trigger trigger) {
    const std::optional<Frame> sent = firmware::as_sent(frame);
    if (!sent) return false;
    heard_ = true;
    return enqueue(*sent, trigger);
}

void BuiltinNode::write_wire(const Frame& value) {
    heard_ = true;
    wires_.write(index_, firmware::as_sent(value).value_or(value));
}

void BuiltinNode::request_poll() {
    const Time now = simulator_.now();
    const bool spinning = now == polled_at_ && polls_at_instant_ >= most_polls_at_an_instant;
    alarm_.set_no_later_than(spinning ? now + least_pause : now);
}

void BuiltinNode::listen(FrameId id) {
    if (wants(id)) return;
    wants_changed();
    if (network_number(id) < network_ids) {
        wanted_.set(network_number(id));
    } else if (!is_wire(id)) {
        wants_other_ids_ = true;
    }
}

void BuiltinNode::log(std::string_view line) { on_output(line); }

void BuiltinNode::poll() {
    if (failure_) {
        fall_silent();
        return on_failure();
    }
    if (std::exchange(polled_at_, simulator_.now()) != simulator_.now()) polls_at_instant_ = 0;
    ++polls_at_instant_;
    if (wires_may_have_changed()) update_wires();
    const Time deadline =
        std::min(clock_.when_it_reads(firmware_->poll(clock())), never - lateness_) + lateness_;
    alarm_.set_no_later_than(std::max(deadline, simulator_.now() + least_pause));
}

void BuiltinNode::update_wires() {
    if (has_speed_wire_ && !wires_.speed_is(speed_)) pass_on_speed();
    if (!wire_changes_.empty()) pass_on_wire_changes();
}

[[gnu::noinline]] void BuiltinNode::pass_on_speed() {
    speed_ = wires_.present_speed();
    firmware_->wire_changed(speed_, clock());
}

[[gnu::noinline]] void BuiltinNode::pass_on_wire_changes() {
    // NOLINTNEXTLINE(modernize-loop-convert): the firmware's writes may add to the list
    for (std::size_t i = 0; i < wire_changes_.size(); ++i) {
        const Frame value = wire_changes_[i];
        firmware_->wire_changed(value, clock());
    }
    wire_changes_.clear();
}

}  // namespace liftbench::bench
