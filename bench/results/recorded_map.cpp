#include <cmath>
#include <set>

#include <recording.pb.h>

#include <liftbench/bench/results/recorded_map.hpp>
#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/can_db/host/frame_map.hpp>

namespace liftbench::bench::recorded {
namespace {

using StoredMapped = recording::Header::Mapped;

constexpr int most_choices_and_landmarks = 256;

void require_mapped_well(bool sound) {
    if (!sound) throw DamagedRecord{};
}

FieldLink restore_link(const StoredMapped::Link& in, const MessageInfo& message,
                       const MessageInfo& carrier) {
    require_mapped_well(in.field() < message.signals.size() &&
                        in.signal() < carrier.signals.size() && std::isnormal(in.scale()) &&
                        std::isfinite(in.shift()) && in.grain() > 0 &&
                        in.choices_size() + in.landmarks_size() <= most_choices_and_landmarks);
    const dbc::Signal& signal = carrier.signals[in.signal()];
    require_mapped_well(signal.bits <= 64 && signal.bytes_needed() <= carrier.length);
    return {in.field(), in.signal(), {in.choices().begin(), in.choices().end()},    in.scale(),
            in.shift(), in.grain(),  {in.landmarks().begin(), in.landmarks().end()}};
}

}  // namespace

void store_map(const MessageSet& messages, recording::Header& header) {
    for (const MessageInfo& message : messages.all()) {
        if (!message.is_mapped()) continue;
        StoredMapped& out = *header.add_map();
        out.set_id(message.id.raw());
        out.set_carrier(message.carrier.raw());
        for (const FieldLink& link : message.links) {
            StoredMapped::Link& stored = *out.add_links();
            stored.set_field(static_cast<std::uint32_t>(link.field));
            stored.set_signal(static_cast<std::uint32_t>(link.signal));
            stored.mutable_choices()->Add(link.choices.begin(), link.choices.end());
            stored.set_scale(link.scale);
            stored.set_shift(link.shift);
            stored.set_grain(link.grain);
            stored.mutable_landmarks()->Add(link.landmarks.begin(), link.landmarks.end());
        }
    }
}

MessageSet restore_map(const recording::Header& header, const MessageSet& plant,
                       const MessageSet& frames) {
    std::vector<MappedMessage> map;
    std::set<const MessageInfo*> mapped;
    for (const StoredMapped& in : header.map()) {
        const MessageInfo* message = plant.find(FrameId::from_raw(in.id()));
        const MessageInfo* carrier = frames.find(FrameId::from_raw(in.carrier()));
        require_mapped_well(message != nullptr && carrier != nullptr && carrier->fits_a_frame() &&
                            mapped.insert(message).second &&
                            std::cmp_less_equal(in.links_size(), message->signals.size()));
        MappedMessage& out = map.emplace_back(MappedMessage{message->id, carrier->id});
        for (const StoredMapped::Link& link : in.links())
            out.links.push_back(restore_link(link, *message, *carrier));
    }
    std::vector<MessageInfo> all{frames.all().begin(), frames.all().end()};
    for (MessageInfo& frame : all) {
        const MessageInfo* rival = plant.find(frame.id);
        require_mapped_well(rival == nullptr || (mapped.contains(rival) && !rival->is_wire()));
        if (frame.sender == MessageInfo::Sender::node && !frame.node)
            frame.sender = MessageInfo::Sender::plant;
        if (frame.fits_a_frame())
            frame.initial = {frame.id, static_cast<std::uint8_t>(frame.length), 0, frame.fd,
                             frame.switches_bitrate};
    }
    return with_map(plant, std::move(all), map);
}

}  // namespace liftbench::bench::recorded
