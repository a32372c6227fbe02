#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/config/node_config.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/can_db/host/text.hpp>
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
             static_cast<std::uint16_t>(1 + index)} {}

void BuiltinNode::power_on(ResetCause cause) {
    firmware_ = spec_.firmware ? spec_.firmware() : make_reference_firmware();
    config_.reset_cause = cause;
    started_ = simulator_.now();
    ++starts_;
    if (!firmware_->start(config_, *this)) {
        throw UserError{
            fmt::format("the firmware of node {} refused its configuration; check that "
                        "it implements every controller that the bench gives it",
                        quote(spec_.name))};
    }
    wires_.send_inputs(*this);
    request_poll();
}

void BuiltinNode::power_off() {
    firmware_.reset();
    wanted_.reset();
    wants_other_ids_ = false;
    wire_changes_.clear();
    speed_ = {};
    alarm_.cancel();
    discard_queue();
    wires_.rest(index_);
}

void BuiltinNode::receive(const Frame& frame) {
    const std::uint32_t number = network_number(frame.id);
    if (!(number < network_ids ? wanted_[number] : wants_other_ids_)) return;
    update_wires();
    firmware_->frame_received(frame, clock());
}

void BuiltinNode::sent(const Frame& frame) {
    update_wires();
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
    return frame.id.valid() && frame.length <= frame.data.size() && enqueue(frame, trigger);
}

void BuiltinNode::listen(FrameId id) {
    if (network_number(id) < network_ids) {
        wanted_.set(network_number(id));
    } else if (!is_wire(id)) {
        wants_other_ids_ = true;
    }
}

void BuiltinNode::poll() {
    update_wires();
    const Time deadline = firmware_->poll(clock());
    if (deadline >= never - started_) return;
    // Time must pass, or firmware that always wants a poll at once would stop the clock.
    alarm_.set_no_later_than(std::max(started_ + deadline, simulator_.now() + 1us));
}

void BuiltinNode::update_wires() {
    if (has_speed_wire_) {
        const Frame present = wires_.present_speed();
        if (std::exchange(speed_, present) != present) firmware_->wire_changed(present, clock());
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the firmware's writes may add to the list
    for (std::size_t i = 0; i < wire_changes_.size(); ++i) {
        const Frame value = wire_changes_[i];
        firmware_->wire_changed(value, clock());
    }
    wire_changes_.clear();
}

}  // namespace liftbench::bench
