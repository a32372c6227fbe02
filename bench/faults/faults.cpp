#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/bus/drop_rule.hpp>
#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/faults/hardware.hpp>
#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/scenario/scenario.hpp>
#include <liftbench/plant/sim/failure.hpp>

namespace liftbench::bench {
namespace {

bool may_have_fault_step(const RunSpec& spec) {
    if (!spec.scenario) return false;
    const Scenario& scenario = *spec.scenario;
    return scenario.client || scenario.visitor ||
           scenario.all_faults().size() > scenario.faults.size();
}

}  // namespace

class Faults::State final : private BusRule {
public:
    State(Rig& rig, Grace& grace, OnChange on_change)
        : rig_{rig},
          grace_{grace},
          on_change_{std::move(on_change)},
          drops_{rig.messages(), rig.spec().drop_percent, rig.spec().seed},
          outages_{rig},
          stuck_{rig} {
        // A later drop must know which IDs have had their first frame.
        if (rig.spec().drop_percent > 0 || may_have_fault_step(rig.spec())) watch_frames();
    }

    void inject(const Fault& fault) {
        watch_frames();
        // Named by their text, a fault's streams do not change with the other faults of a file.
        const std::string stream = fmt::format("{} #{}", fault.text, ++injected_[fault.text]);
        Injection& injection = injections_.emplace_back(*this, fault, stream);
        if (fault.from == Duration{0}) {
            open(injection);
        } else {
            injection.start.set_after(fault.from);
        }
    }

    void withdraw(const Fault& fault) {
        const auto injection =
            std::find_if(injections_.rbegin(), injections_.rend(),
                         [&](const auto& each) { return &each.fault == &fault; });
        if (injection == injections_.rend()) return;
        injection->start.cancel();
        injection->finish.cancel();
        close(*injection);
    }

private:
    struct Injection {
        Injection(State& state, const Fault& injected, std::string stream_name)
            : fault{injected},
              stream{std::move(stream_name)},
              drop{{fault.ids, fault.every_id},
                   fault.percent / 100,
                   fault.burst,
                   {state.rig_.spec().seed, stream}},
              delay{drop.ids, fault.delay},
              start{state.rig_.simulator(), sim::Phase::plant,
                    [this, &state] { state.open(*this); }},
              finish{state.rig_.simulator(), sim::Phase::plant,
                     [this, &state] { state.close(*this); }},
              babble{state.rig_.simulator(), sim::Phase::nodes,
                     [this, &state] { state.babble(*this); }} {}

        const Fault& fault;
        std::string stream;
        bool active = false;
        Drop drop;  ///< bus errors draw from it too
        Delay delay;
        std::optional<sim::FailureProcess> process;
        sim::Alarm start;
        sim::Alarm finish;
        sim::Alarm babble;
    };

    void watch_frames() {
        if (!std::exchange(watching_, true)) rig_.bus().add_rule(*this);
    }

    void open(Injection& injection) {
        const Fault& fault = injection.fault;
        const std::uint32_t seed = rig_.spec().seed;
        if (fault.comes_and_goes()) {
            injection.process.emplace(rig_.simulator(),
                                      sim::FailureSettings{fault.availability, fault.mttr},
                                      sim::RandomStream{seed, injection.stream + " up"},
                                      sim::RandomStream{seed, injection.stream + " repair"},
                                      [this, &injection](bool failed) { set(injection, failed); });
        } else {
            set(injection, true);
        }
        if (fault.length == Duration{0}) {
            close(injection);
        } else {
            injection.finish.set_after(fault.length);
        }
    }

    void close(Injection& injection) {
        injection.process.reset();
        set(injection, false);
    }

    void set(Injection& injection, bool active) {
        if (std::exchange(injection.active, active) == active) return;
        if (active) {
            grace_.begin(injection.fault);
        } else {
            grace_.end(injection.fault, rig_.spec().building.service.fault_grace);
        }
        if (on_change_) on_change_(injection.fault, active);
        if (active) {
            begin(injection);
        } else {
            end(injection);
        }
    }

    void begin(Injection& injection) {
        const Fault& fault = injection.fault;
        switch (fault.kind) {
        case Fault::Kind::drop: drops_.begin(injection.drop); break;
        case Fault::Kind::delay: rig_.bus().begin_delay(injection.delay); break;
        case Fault::Kind::stick: stuck_.begin(fault, &injection); break;
        case Fault::Kind::power_off:
        case Fault::Kind::reset: outages_.begin(fault); break;
        case Fault::Kind::bus_errors: corrupting_.push_back(&injection); break;
        case Fault::Kind::babble: babble(injection); break;
        case Fault::Kind::clock_drift: set_clocks(fault); break;
        case Fault::Kind::late: add_lateness(fault, fault.delay); break;
        case Fault::Kind::fail_brake: rig_.lift().car().fail_brake(++brake_failures_ > 0); break;
        case Fault::Kind::fail_fan: rig_.lift().car().fail_fan(++fan_failures_ > 0); break;
        }
    }

    void end(Injection& injection) {
        const Fault& fault = injection.fault;
        switch (fault.kind) {
        case Fault::Kind::drop: drops_.end(injection.drop); break;
        case Fault::Kind::delay: rig_.bus().end_delay(injection.delay); break;
        case Fault::Kind::stick: stuck_.end(fault, &injection); break;
        case Fault::Kind::power_off:
        case Fault::Kind::reset: outages_.end(fault); break;
        case Fault::Kind::bus_errors: std::erase(corrupting_, &injection); break;
        case Fault::Kind::babble: injection.babble.cancel(); break;
        case Fault::Kind::clock_drift: set_clocks(fault); break;
        case Fault::Kind::late: add_lateness(fault, -fault.delay); break;
        case Fault::Kind::fail_brake: rig_.lift().car().fail_brake(--brake_failures_ > 0); break;
        case Fault::Kind::fail_fan: rig_.lift().car().fail_fan(--fan_failures_ > 0); break;
        }
    }

    void babble(Injection& injection) {
        for (const NodeIndex index : injection.fault.nodes) {
            Node& node = rig_.node(index);
            if (node.health().powered)
                node.endpoint().queue(injection.fault.babble, Trigger::period);
        }
        injection.babble.set_after(injection.fault.every);
    }

    void set_clocks(const Fault& fault) {
        for (const NodeIndex node : fault.nodes)
            rig_.node(node).set_clock_drift(grace_.clock_drift(node));
    }

    void add_lateness(const Fault& fault, Duration more) {
        for (const NodeIndex node : fault.nodes) rig_.node(node).add_lateness(more);
    }

    // A destroyed frame is sent again, so the drops must not count it.
    Fate fate(EndpointIndex sender, const Frame& frame) override {
        if (!corrupting_.empty() && destroys(sender)) return Fate::destroyed;
        return drops_.fate(sender, frame);
    }

    bool destroys(EndpointIndex sender) {
        const auto sends = [&](NodeIndex node) { return rig_.endpoint_of(node) == sender; };
        bool destroyed = false;
        for (Injection* injection : corrupting_) {
            if (std::ranges::any_of(injection->fault.nodes, sends) &&
                injection->drop.random.chance(injection->drop.probability)) {
                destroyed = true;
            }
        }
        return destroyed;
    }

    Rig& rig_;
    Grace& grace_;
    OnChange on_change_;
    DropRule drops_;
    Outages outages_;
    StuckParts stuck_;
    std::vector<Injection*> corrupting_;
    bool watching_ = false;
    int brake_failures_ = 0;
    int fan_failures_ = 0;
    std::map<std::string, int> injected_;  // how many of each text
    std::deque<Injection> injections_;
};

Faults::Faults(Rig& rig, Findings& findings, OnChange on_change)
    : state_{std::make_unique<State>(rig, findings.grace(), std::move(on_change))} {}

Faults::~Faults() = default;

void Faults::inject(const Fault& fault) { state_->inject(fault); }

void Faults::end(const Fault& fault) { state_->withdraw(fault); }

}  // namespace liftbench::bench
