#pragma once

#include <set>
#include <vector>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/ports/link.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench {

/// An interface on the bus model. A frame read from it arbitrates like any other, and
/// every other endpoint's frame is written to it when it ends.
class Port final : public FdEndpoint {
public:
    /// `on_input` sees each frame as it is read.
    Port(std::string name, std::unique_ptr<FrameDevice> device, sim::Simulator& simulator,
         Pacer& pacer, const MessageSet& messages, Link::OnFrame on_input, BusIndex bus = 0);

    /// Discards a node's frames, both waiting and future ones, until `admit`. Unless the node is
    /// `alone` on the port, only its own messages count as its frames.
    void silence(std::size_t node, bool alone);
    void admit(std::size_t node) { silenced_.erase(node); }

    /// Marks the port as leading to a real bus, where incoming frames have arbitrated already.
    void make_physical(Bus& bus) {
        bus.set_physical(*this);
        real_bus_ = &bus;
    }

    /// Marks the port as behind a translator, so that its frames have the plant's own IDs.
    void put_behind_map() { behind_map_ = true; }

    Link& link() { return link_; }
    const Link& link() const { return link_; }

    /// Sees every frame that is read, including those of silenced nodes.
    Link::OnFrame on_any_frame;

private:
    void take(const BusFrame& frame) override { link_.write(frame); }
    void read(BusFrame frame);
    bool silenced(const BusFrame& frame) const;

    sim::Simulator& simulator_;
    const MessageSet& messages_;
    Link::OnFrame on_input_;
    std::vector<Time> next_period_;  // by row of the message set
    std::set<std::size_t> silenced_;
    bool one_node_ = false;
    bool behind_map_ = false;
    Bus* real_bus_ = nullptr;
    Link link_;
};

}  // namespace liftbench::bench
