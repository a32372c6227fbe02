#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/monitors/bus_contract.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::string_view contract_monitor = "bus-contract";

constexpr Duration default_real_time_jitter = 20ms;

/// A controller that has just started may listen this long before it first speaks.
constexpr Duration start_up = 1s;

/// A gap is judged exactly when it ends. This finds the ones that do not.
constexpr Duration sweep_period = 100ms;

}  // namespace

BusContract::BusContract(Rig& rig, Findings& findings)
    : rig_{rig},
      messages_{rig.messages()},
      findings_{findings},
      watches_(messages_.all().size()),
      sweep_{rig.simulator(), sim::Phase::monitors, [this] { sweep(); }} {
    const RunSpec& spec = rig.spec();
    const std::vector<std::optional<Duration>> bounds = messages_.response_times(spec.bitrate);
    std::vector<std::string> can_miss;
    for (const MessageInfo& message : messages_.network()) {
        Watch& watch = watches_[messages_.row(message)];
        if (message.type->sender != Sender::optional_echo) {
            watch.sender = message.node ? rig.endpoint_of(*message.node) : Rig::plant_endpoint;
        }
        if (!message.periodic()) continue;

        const std::optional<Duration>& bound = bounds[messages_.row(message)];
        if (!bound || *bound > message.period) can_miss.push_back(name_of(message.id));
        Duration jitter{0};
        if (message.node) {
            jitter = spec.bench.nodes[*message.node].jitter.value_or(
                spec.realtime ? default_real_time_jitter : jitter);
        }
        watch.longest_gap = message.period * 3 / 2 + bound.value_or(message.period) + jitter;
        // A node need not send NodeStatus at all.
        if (message.type->sender != Sender::each_node)
            watch.deadline = rig.simulator().now() + start_up + watch.longest_gap;
    }
    if (const std::size_t count = can_miss.size(); count > 0) {
        can_miss.resize(std::min<std::size_t>(count, 4));
        warning_ = fmt::format("at {} bit/s, {} of the messages can miss their periods ({}{})",
                               spec.bitrate, count, fmt::join(can_miss, ", "),
                               count > can_miss.size() ? ", ..." : "");
    }
    rig.bus().watch(*this);
    rig.wires().watch(*this);
    sweep_.set_after(sweep_period);
}

void BusContract::frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) {
    const MessageInfo* message = messages_.find_on_network(frame.id);
    if (message == nullptr || fate == Fate::destroyed) return;
    Watch& watch = watches_[messages_.row(*message)];
    if (frame != watch.checked) check_form(*message, frame, rig_.endpoint_name(sender));

    if (!watch.sender) watch.sender = sender;
    if (sender != *watch.sender) {
        if (message->type->type == Type::emergency_brake ||
            std::exchange(watch.reported_sender, true))
            return;
        findings_.report_service(
            contract_monitor,
            fmt::format("{} came from {}, but its sender is {}", name_of(frame.id),
                        rig_.endpoint_name(sender), rig_.endpoint_name(*watch.sender)));
        return;
    }
    if (watch.longest_gap == never) return;
    const Time now = rig_.simulator().now();
    if (now > watch.deadline) report_gap(*message, watch);
    watch.deadline = now + watch.longest_gap;
    watch.heard = true;
}

void BusContract::wire_malformed(const MessageInfo& wire, const Frame& value) {
    check_form(wire, value, "node " + quote(rig_.spec().bench.nodes[wire.node.value_or(0)].name));
}

void BusContract::check_form(const MessageInfo& message, const Frame& frame,
                             const std::string& sender) {
    Watch& watch = watches_[messages_.row(message)];
    const MessageType& type = *message.type;
    const int floors = rig_.spec().building.layout.floors;
    const Field* field = field_out_of_range(type, frame, floors);
    if (frame.length == type.length() && field == nullptr) {
        watch.checked = frame;
        return;
    }
    if (std::exchange(watch.reported_form, true)) return;
    const std::string fault =
        frame.length != type.length()
            ? fmt::format("{} bytes instead of {}", frame.length, type.length())
            : fmt::format("{} = {}, outside {} to {}", field->name, field->read(frame.data),
                          field->minimum(), field->maximum(floors));
    findings_.report_service(contract_monitor,
                             fmt::format("{} from {} has {}", name_of(frame.id), sender, fault));
}

void BusContract::report_gap(const MessageInfo& message, Watch& watch) {
    if (std::exchange(watch.reported_gap, true)) return;
    const Duration allowed = watch.longest_gap + (watch.heard ? Duration{0} : start_up);
    findings_.report_service(
        contract_monitor,
        fmt::format("{} from {} was not on the bus for {}; its period is {}, and the "
                    "longest gap allowed {}",
                    name_of(message.id), rig_.endpoint_name(watch.sender.value_or(0)),
                    format_duration(rig_.simulator().now() - watch.deadline + allowed),
                    format_duration(message.period), format_duration(allowed)));
}

void BusContract::sweep() {
    for (const MessageInfo& message : messages_.network()) {
        Watch& watch = watches_[messages_.row(message)];
        if (rig_.simulator().now() > watch.deadline) report_gap(message, watch);
    }
    sweep_.set_after(sweep_period);
}

}  // namespace liftbench::bench
