#pragma once

#include <memory>

#include <liftbench/bench/flash/uds_client.hpp>
#include <liftbench/can_db/core/node_status.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>
#include <liftbench/can_db/host/frame_device.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// A node's port outside a run. Of a CAN FD frame it gives the first eight bytes. Its calls throw
/// UserError if the adapter has gone.
class PortBus final : public BlockingBus {
public:
    /// Sets the adapter up. Throws UserError, also while a run has the port.
    PortBus(const std::string& port, BitRates rates);

    Time now() override { return std::chrono::steady_clock::now().time_since_epoch(); }
    bool send(const Frame& frame) override { return write(BusFrame::from(frame)); }
    bool write(const BusFrame& frame);
    std::optional<Frame> receive(Time deadline) override;

    /// The next NodeStatus of `node`, if one comes by `deadline`.
    std::optional<NodeStatus> status_of(int node, Time deadline);

    bool lost_frames() const { return device_->overflows() > 0; }

    /// The last error frame, in words.
    const std::string& last_error() const { return last_error_; }

private:
    void check_present() const;

    std::string port_;
    Descriptor lock_;
    std::unique_ptr<FrameDevice> device_;
    std::string last_error_;
};

}  // namespace liftbench::bench
