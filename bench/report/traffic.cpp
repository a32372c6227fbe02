#include <array>
#include <map>

#include <fmt/format.h>

#include <liftbench/bench/report/traffic.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>

namespace liftbench::bench {
namespace {

std::string type_member(const MessageType& type) {
    constexpr std::array kinds{"number", "signed", "flag", "floor", "choice"};
    std::vector<std::string> fields;
    for (const Field& field : type.fields) {
        const std::string choices =
            field.choices.empty() ? "" : fmt::format(R"("{}")", fmt::join(field.choices, R"(",")"));
        fields.push_back(fmt::format(
            R"({{"name":"{}","offset":{},"size":{},"kind":"{}","unit":"{}","decimals":{},)"
            R"("choices":[{}]}})",
            field.name, field.offset, field.size, kinds.at(index_of(field.kind)), field.unit,
            field.decimals, choices));
    }
    return fmt::format(R"("{}":[{}])", type.name, fmt::join(fields, ","));
}

std::string absence_member(std::string_view name, ReportTraffic::Absence absence, Time end) {
    absence.end(end);
    return fmt::format(R"(,"{}":{{"from":{},"to":{}}})", name, to_seconds(absence.longest_from),
                       to_seconds(absence.longest_from + absence.longest));
}

}  // namespace

ReportTraffic::Id& ReportTraffic::of(FrameId id) {
    if (const std::uint32_t slot = slots_.find(id); slot != IdSlots::none) return ids_[slot];
    if (slots_.ids().size() >= most_ids && find_type(id) == nullptr) return ids_.front();
    return ids_.emplace_back(Id{slots_.add(id)});
}

ReportTraffic::Id& ReportTraffic::count(Time time, const recorded::BusFrame& sent) {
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

std::string ReportTraffic::json(const recorded::Header& header,
                                const std::vector<Latency>& latencies, Time end) const {
    std::map<std::uint32_t, std::string> by_priority;
    const auto members = [&](FrameId id) -> std::string& {
        std::string& text = by_priority[id.arbitration_key()];
        if (!text.empty()) return text;
        text = fmt::format(R"("id":{})", id.raw());
        if (const MessageType* type = find_type(id))
            text += fmt::format(R"(,"name":"{}","type":"{}")", signal_name(id), type->name);
        return text;
    };

    const std::vector<NodeIdentity> nodes{header.nodes.begin(), header.nodes.end()};
    const MessageSet table{header.layout, nodes, header.periods};
    const std::vector<std::optional<Duration>> bounds = table.response_times(header.bitrate);
    for (const MessageInfo& message : table.network()) {
        if (message.periodic()) {
            const std::uint32_t slot = slots_.find(message.id);
            const Id seen = slot == IdSlots::none ? Id{} : ids_[slot];
            members(message.id) +=
                fmt::format(R"(,"period":{}{}{})", to_seconds(message.period),
                            absence_member("unsent", seen.unsent, end),
                            absence_member("undelivered", seen.undelivered, end));
        }
        if (const std::optional<Duration>& bound = bounds[table.row(message)])
            members(message.id) += fmt::format(R"(,"bound":{})", to_seconds(*bound));
    }
    for (const FrameId id : slots_.ids()) {
        const Id& seen = ids_[slots_.find(id)];
        members(id) += fmt::format(R"(,"frames":{},"dropped":{},"gap":{},"gapAt":{})", seen.frames,
                                   seen.dropped, to_seconds(seen.longest_gap),
                                   to_seconds(seen.longest_gap_at));
    }
    for (const Latency& latency : latencies) {
        members(latency.id) +=
            fmt::format(R"(,"latency":{{"mean":{},"worst":{},"at":{}}})",
                        to_seconds(latency.total) / static_cast<double>(latency.frames),
                        to_seconds(latency.worst), to_seconds(latency.worst_at));
    }

    std::vector<std::string> types;
    types.reserve(catalogue.size());
    for (const MessageType& type : catalogue) types.push_back(type_member(type));
    std::vector<std::string> messages;
    messages.reserve(by_priority.size());
    for (const auto& [key, text] : by_priority) messages.push_back('{' + text + '}');
    return fmt::format(R"("types":{{{}}},"messages":[{}])", fmt::join(types, ","),
                       fmt::join(messages, ","));
}

}  // namespace liftbench::bench
