#include "fault_bench.hpp"

#include <algorithm>

#include <fault.pb.h>

#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/monitors/bus_contract.hpp>
#include <liftbench/bench/monitors/delivery.hpp>
#include <liftbench/bench/monitors/node_health.hpp>
#include <liftbench/bench/monitors/service_rules.hpp>

#include "support/files.hpp"

namespace liftbench::bench {

Fault fault_of(const std::string& yaml, const RunSpec& spec) {
    const test::TempDir folder;
    schema::Fault entry;
    const FieldLines lines = load_yaml(folder.write("fault.yaml", yaml), "UTF-8", entry);
    return read_fault(entry, lines, "", spec);
}

struct FaultBench::Parts {
    explicit Parts(FaultBench& bench)
        : rig{bench.spec},
          faults{rig, findings,
                 [&](const Fault&, bool active) { bench.changes.emplace_back(now(), active); }},
          crowd{rig.lift(), bench.spec.trips, bench.spec.seed},
          delivery{rig.lift(),
                   crowd,
                   hints,
                   findings,
                   [&] {
                       bench.ended = now();
                       rig.simulator().stop();
                   },
                   [] { return false; }} {}

    Time now() { return rig.simulator().now(); }

    Rig rig;
    Findings findings{rig.simulator(), rig.channels(), [this] { return now(); }};
    sim::Subscription<plant::SafetyTrip> trips{
        rig.channels(), plant::safety_channel, [this](const auto& trip) {
            findings.report(trip.value.monitor, trip.value.detail);
            findings.end_service();
        }};
    Faults faults;
    FailureHints hints{rig, [](const std::string&) {}};
    ServiceRules service{rig.lift(), findings};
    BusContract contract{rig, findings};
    NodeHealthRule health{rig, findings, {}};
    plant::Crowd crowd;
    DeliveryRule delivery;
};

FaultBench::FaultBench() = default;
FaultBench::~FaultBench() = default;

Rig& FaultBench::rig() {
    if (parts_) return parts_->rig;
    parts_ = std::make_unique<Parts>(*this);
    Rig& rig = parts_->rig;
    rig.bus().watch(*this);
    rig.wires().watch(*this);
    for (NodeIndex node = 0; node < rig.node_count(); ++node)
        rig.node(node).power_on(ResetCause::power);
    return rig;
}

void FaultBench::inject(const std::string& yaml) {
    rig();
    parts_->faults.inject(faults_.emplace_back(fault_of(yaml, spec)));
}

void FaultBench::press(Button button) {
    plant::Panel& panel = rig().lift().panel();
    panel.press(button);
    rig().after(300ms, [&panel, button] { panel.release(button); });
}

std::vector<Stamped> FaultBench::seen(FrameId id, Time from, Time until) const {
    std::vector<Stamped> frames;
    for (const Stamped& entry : trace) {
        if (entry.frame.id == id && entry.time >= from && entry.time < until)
            frames.push_back(entry);
    }
    return frames;
}

std::size_t FaultBench::sent_by(std::string_view node, Time from, Time until) {
    std::size_t count = 0;
    for (const MessageInfo& message : rig().messages().network()) {
        if (message.node == node_index(spec, node)) count += seen(message.id, from, until).size();
    }
    return count;
}

std::vector<std::string> FaultBench::found(Severity severity) const {
    std::vector<std::string> texts;
    for (const Violation& violation : parts_->findings.violations()) {
        if (violation.severity == severity)
            texts.push_back(violation.monitor + ": " + violation.detail);
    }
    return texts;
}

void FaultBench::frame_ended(EndpointIndex /*sender*/, const Frame& frame, Fate fate) {
    (fate == Fate::delivered ? trace : dropped).push_back({parts_->now(), frame});
}

void FaultBench::bus_error(const BusError& error) { bus_errors.emplace_back(parts_->now(), error); }

void FaultBench::wire_changed(const Frame& value) { trace.push_back({parts_->now(), value}); }

}  // namespace liftbench::bench
