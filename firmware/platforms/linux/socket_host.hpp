#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include <poll.h>

#include <liftbench/firmware/abi/bus_firmware.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>

#include "bus_socket.hpp"

namespace liftbench::firmware {

/// Runs firmware as a Linux program, with a socket for each bus, and one for a plant's wires.
class SocketHost final : public WholeFrameHost, private Host {
public:
    /// There must be at least one bus.
    SocketHost(std::vector<BusSocket> buses, std::optional<CanSocket> wires);

    /// `whole` is the same firmware, or null if that takes only classic frames on the first bus.
    /// Returns only if the firmware refuses to start.
    void run(Firmware& firmware, BusFirmware* whole, const Config& config);

private:
    bool send(const Frame& frame, Trigger trigger) override {
        return send_whole(BusFrame::from(frame), trigger);
    }
    bool send_whole(const BusFrame& frame, Trigger trigger) override {
        return frame.bus < buses_.size() && buses_[frame.bus].queue(frame, trigger);
    }
    void write_wire(const Frame& value) override;
    void listen(FrameId id) override {
        (wires_ && is_wire(id) ? wire_ids_ : bus_ids_).push_back(id);
    }
    void request_poll() override {}  // the loop polls whenever it wakes
    void log(std::string_view line) override;

    Time now() const { return std::chrono::steady_clock::now() - started_; }
    void receive(Firmware& firmware, BusFirmware* whole);
    bool transmit(Firmware& firmware, BusFirmware* whole);
    void wait(Time deadline);

    std::vector<BusSocket> buses_;
    std::optional<CanSocket> wires_;
    std::vector<pollfd> descriptors_;
    std::vector<FrameId> bus_ids_;
    std::vector<FrameId> wire_ids_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace liftbench::firmware
