#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include <liftbench/bench/os/json.hpp>
#include <liftbench/bench/report/traffic.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {
namespace {

/// The page decodes signals of whole bytes, whose factor is a power of ten.
Json signal_json(const dbc::Signal& signal) {
    using Kind = dbc::Signal::Kind;
    std::string_view kind = signal.type == dbc::Signal::Type::signed_integer ? "signed" : "number";
    if (signal.kind == Kind::flag) kind = "flag";
    if (signal.kind == Kind::choice) kind = "choice";
    if (signal.kind == Kind::ordinal) kind = signal.counts;
    Json choices = Json::array();
    if (signal.labels) {
        for (const auto& [raw, label] : *signal.labels) choices.push_back(label);
    }
    return {{"name", signal.name},     {"offset", signal.first_bit / 8},
            {"size", signal.bits / 8}, {"kind", kind},
            {"unit", signal.unit},     {"decimals", std::lround(-std::log10(signal.factor))},
            {"choices", choices}};
}

Json absence_json(ReportTraffic::Absence absence, Time end) {
    absence.end(end);
    return {{"from", json_seconds(absence.longest_from)},
            {"to", json_seconds(absence.longest_from + absence.longest)}};
}

}  // namespace

ReportTraffic::Id& ReportTraffic::of(FrameId id) {
    if (const std::uint32_t slot = slots_.find(id); slot != IdSlots::none) return ids_[slot];
    if (slots_.ids().size() >= most_ids && header_.messages->find(id) == nullptr)
        return ids_.front();
    return ids_.emplace_back(Id{slots_.add(id)});
}

ReportTraffic::Id& ReportTraffic::count(Time time, const recorded::SentFrame& sent) {
    Id& seen = of(sent.frame.id);
    if (seen.latest != sent.frame) {
        seen.latest = sent.frame;
        seen.bits = frame_bits(sent.frame);
    }
    if (seen.frames++ > 0 && time - seen.last > seen.longest_gap) {
        seen.longest_gap = time - seen.last;
        seen.longest_gap_at = time;
    }
    seen.last = time;
    seen.unsent.end(time);
    if (sent.delivered) seen.undelivered.end(time);
    seen.dropped += sent.delivered ? 0 : 1;
    return seen;
}

void ReportTraffic::describe(const std::vector<Latency>& latencies, Time end, Json& summary) const {
    const MessageSet& messages = *header_.messages;
    std::map<std::uint32_t, Json> by_priority;
    const auto object_of = [&](FrameId id) -> Json& {
        Json& object = by_priority[id.arbitration_key()];
        object["id"] = id.raw();
        if (const MessageInfo* message = messages.find(id)) {
            object["name"] = message->short_name();
            object["type"] = message->family;
        }
        return object;
    };

    const std::vector<std::optional<Duration>> bounds =
        messages.response_times({{{header_.bitrate}}});
    for (const MessageInfo& message : messages.network()) {
        if (message.periodic()) {
            const std::uint32_t slot = slots_.find(message.id);
            const Id seen = slot == IdSlots::none ? Id{} : ids_[slot];
            object_of(message.id)
                .update({{"period", json_seconds(message.period)},
                         {"unsent", absence_json(seen.unsent, end)},
                         {"undelivered", absence_json(seen.undelivered, end)}});
        }
        if (const std::optional<Duration>& bound = bounds[messages.row(message)])
            object_of(message.id)["bound"] = json_seconds(*bound);
    }
    for (const FrameId id : slots_.ids()) {
        const Id& seen = ids_[slots_.find(id)];
        object_of(id).update({{"frames", seen.frames},
                              {"dropped", seen.dropped},
                              {"gap", json_seconds(seen.longest_gap)},
                              {"gapAt", json_seconds(seen.longest_gap_at)}});
    }
    for (const Latency& latency : latencies) {
        object_of(latency.id)["latency"] = {
            {"mean", to_seconds(latency.total) / static_cast<double>(latency.frames)},
            {"worst", json_seconds(latency.worst)},
            {"at", json_seconds(latency.worst_at)}};
    }

    Json& types = summary["types"] = Json::object();
    for (const MessageInfo& message : messages.all()) {
        if (types.contains(message.family)) continue;
        Json& signals = types[message.family] = Json::array();
        for (const dbc::Signal& signal : message.signals) signals.push_back(signal_json(signal));
    }
    Json& listed = summary["messages"] = Json::array();
    for (auto& [key, object] : by_priority) listed.push_back(std::move(object));
}

}  // namespace liftbench::bench
