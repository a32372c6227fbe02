#include <algorithm>

#include <liftbench/firmware/abi/linked_firmware.hpp>

namespace liftbench::firmware {
namespace {

LinkedFirmware& linked_at(void* context) { return *static_cast<LinkedFirmware*>(context); }

}  // namespace

// This file has the frame of version 1, so that of version 2 goes by its address.
LiftbenchHost LinkedFirmware::host_table() {
    return {
        .context = this,
        .send =
            [](void* context, const LiftbenchFrame* frame, bool periodic) {
                LinkedFirmware& self = linked_at(context);
                const Trigger trigger = periodic ? Trigger::period : Trigger::event;
                if (!self.whole_frames_) return self.send(*frame, trigger);
                return self.send_whole(*reinterpret_cast<const LiftbenchBusFrame*>(frame), trigger);
            },
        .write_wire =
            [](void* context, const LiftbenchFrame* value) {
                if (const auto sent = as_sent(from_abi(*value)))
                    linked_at(context).host_->write_wire(*sent);
            },
        .listen = [](void* context,
                     std::uint32_t id) { linked_at(context).host_->listen(FrameId::from_raw(id)); },
        .request_poll = [](void* context) { linked_at(context).host_->request_poll(); },
        .log = [](void* context, const char* line,
                  std::size_t length) { linked_at(context).host_->log({line, length}); }};
}

bool LinkedFirmware::send(const LiftbenchFrame& given, Trigger trigger) {
    const std::optional<Frame> frame = as_sent(from_abi(given));
    return frame && host_->send(*frame, trigger);
}

bool LinkedFirmware::send_whole(const LiftbenchBusFrame& given, Trigger trigger) {
    const std::optional<BusFrame> frame = as_sent(given);
    if (!frame) return false;
    if (is_plain(*frame)) return host_->send(frame->classic(), trigger);
    return whole_host_ != nullptr && whole_host_->send_whole(*frame, trigger);
}

void LinkedFirmware::attach(std::span<const LiftbenchBus> buses, WholeFrameHost* host) {
    buses_ = buses;
    whole_host_ = host;
}

bool LinkedFirmware::start(const Config& config, Host& host) {
    const std::uint32_t version = liftbench_abi_version();
    if (version < 1 || version > LIFTBENCH_LATEST_ABI_VERSION) {
        host.log("liftbench_abi_version must return LIFTBENCH_ABI_VERSION; build it again");
        return false;
    }
    whole_frames_ = version >= 2;
    host_ = &host;
    const std::span<std::byte> memory = arena_.take_rest();
    std::ranges::fill(memory, std::byte{0});
    config_ = to_abi(config, memory);
    config_.buses = buses_.data();
    config_.bus_count = buses_.size();
    table_ = host_table();
    return liftbench_start(&config_, &table_);
}

void LinkedFirmware::give(TakeFrame* take, const Frame& frame, Time now) const {
    if (whole_frames_) return give_whole(take, BusFrame::from(frame), now);
    const LiftbenchFrame given = to_abi(frame);
    take(&given, now.count());
}

void LinkedFirmware::give_whole(TakeFrame* take, const BusFrame& frame, Time now) const {
    if (whole_frames_) {
        const LiftbenchBusFrame given = to_abi(frame);
        take(reinterpret_cast<const LiftbenchFrame*>(&given), now.count());
    } else if (is_plain(frame)) {
        const LiftbenchFrame given = to_abi(frame.classic());
        take(&given, now.count());
    }
}

void LinkedFirmware::frame_received(const Frame& frame, Time now) {
    give(liftbench_frame_received, frame, now);
}

void LinkedFirmware::frame_sent(const Frame& frame, Time now) {
    give(liftbench_frame_sent, frame, now);
}

void LinkedFirmware::wire_changed(const Frame& value, Time now) {
    give(liftbench_wire_changed, value, now);
}

void LinkedFirmware::whole_frame_received(const BusFrame& frame, Time now) {
    give_whole(liftbench_frame_received, frame, now);
}

void LinkedFirmware::whole_frame_sent(const BusFrame& frame, Time now) {
    give_whole(liftbench_frame_sent, frame, now);
}

Time LinkedFirmware::poll(Time now) { return Time{liftbench_poll(now.count())}; }

}  // namespace liftbench::firmware
