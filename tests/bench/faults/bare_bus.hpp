#pragma once

#include <utility>
#include <vector>

#include "fault_bench.hpp"

namespace liftbench::bench {

/// Three bare endpoints at 250 kbit/s, where a test says which sends fail.
struct BareBus : BusWatcher, BusRule {
    static constexpr Duration bit = 4us;

    struct Member final : QueuedEndpoint {
        void send(const Frame& frame, Trigger trigger = Trigger::event) { enqueue(frame, trigger); }
        void give_up() {
            discard([](const Frame&) { return true; });
        }
        void receive(const Frame& frame) override { received.push_back(frame); }

        std::vector<Frame> received;
    };

    BareBus() {
        for (Member* member : {&a, &b, &c}) bus.connect(*member);
        bus.watch(*this);
        bus.add_rule(*this);
    }
    virtual ~BareBus() = default;

    void frame_ended(EndpointIndex /*sender*/, const BusFrame& frame, Fate /*fate*/) override {
        frames.push_back({simulator.now(), frame.classic()});
    }
    void bus_error(const BusError& error) override { errors.emplace_back(simulator.now(), error); }
    Fate fate(EndpointIndex sender, const BusFrame& /*frame*/) override {
        if (sender != 0 || failures_of_a == 0) return Fate::delivered;
        --failures_of_a;
        return Fate::destroyed;
    }

    sim::Simulator simulator;
    Bus bus{simulator, {250'000}};
    Member a, b, c;
    int failures_of_a = 0;
    std::vector<Stamped> frames;
    std::vector<std::pair<Time, BusError>> errors;
};

}  // namespace liftbench::bench
