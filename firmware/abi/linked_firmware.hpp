#pragma once

#include <liftbench/firmware/abi/bus_firmware.hpp>
#include <liftbench/firmware/abi/translate.hpp>
#include <liftbench/firmware/runtime/arena.hpp>

namespace liftbench::firmware {

/// The firmware whose C entry points are linked into this program, in either version of the ABI.
class LinkedFirmware final : public Firmware, public BusFirmware {
public:
    /// The firmware gets what is left of `arena` when it starts.
    explicit LinkedFirmware(Arena& arena) : arena_{arena} {}

    void attach(std::span<const LiftbenchBus> buses, WholeFrameHost* host) override;
    bool start(const Config& config, Host& host) override;
    void frame_received(const Frame& frame, Time now) override;
    void frame_sent(const Frame& frame, Time now) override;
    void wire_changed(const Frame& value, Time now) override;
    void whole_frame_received(const BusFrame& frame, Time now) override;
    void whole_frame_sent(const BusFrame& frame, Time now) override;
    Time poll(Time now) override;

private:
    using TakeFrame = decltype(liftbench_frame_received);

    LiftbenchHost host_table();
    bool send(const LiftbenchFrame& given, Trigger trigger);
    bool send_whole(const LiftbenchBusFrame& given, Trigger trigger);
    void give(TakeFrame* take, const Frame& frame, Time now) const;
    void give_whole(TakeFrame* take, const BusFrame& frame, Time now) const;

    Arena& arena_;
    std::span<const LiftbenchBus> buses_;
    Host* host_ = nullptr;
    WholeFrameHost* whole_host_ = nullptr;
    bool whole_frames_ = false;  // the firmware has version 2
    LiftbenchConfig config_{};
    LiftbenchHost table_{};
};

}  // namespace liftbench::firmware
