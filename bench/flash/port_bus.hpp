#pragma once

#include <deque>
#include <memory>

#include <liftbench/bench/flash/uds_client.hpp>
#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/can_db/core/node_status.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// A node's port outside a run. Of a CAN FD frame it gives the first eight bytes. Its calls throw
/// UserError if the adapter has gone.
class PortBus final : public BlockingBus {
public:
    /// Sets the adapter up. Throws UserError, also while a run has the port.
    PortBus(const std::string& port, BitRates rates);

    /// Takes over an adapter that is open.
    PortBus(std::string port, std::unique_ptr<Adapter> adapter);

    Time now() override { return std::chrono::steady_clock::now().time_since_epoch(); }
    bool send(const Frame& frame) override { return write(BusFrame::from(frame)); }
    bool write(const BusFrame& frame);
    std::optional<Frame> receive(Time deadline) override;

    /// The next NodeStatus of `node`, if one comes by `deadline`.
    std::optional<NodeStatus> status_of(int node, Time deadline);

    const std::string& port() const { return port_; }

    /// Null if the port is virtual.
    const Adapter* adapter() const { return adapter_; }

    /// What earlier use had left in the adapter when the port was opened.
    const AdapterStatus& first_status() const { return first_status_; }

    /// The last error since the port was opened, in words. Empty if there was none.
    const std::string& last_error() const { return last_error_; }

private:
    void take_over(std::unique_ptr<Adapter> adapter);
    void check_present() const;
    bool is_refused(const BusFrame& frame);
    bool take_input();
    void await_input(Time deadline);

    std::string port_;
    Descriptor lock_;
    std::unique_ptr<FrameDevice> device_;
    Adapter* adapter_ = nullptr;  // the device, if it is one
    std::deque<Frame> inbox_;
    std::optional<BusFrame> refused_;
    AdapterStatus first_status_;
    ControllerState state_ = ControllerState::active;
    std::string last_error_;
};

}  // namespace liftbench::bench
