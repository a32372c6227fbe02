#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/bus/drop_rule.hpp>
#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/faults/hardware.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/bench/rig/result.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/plant/sim/failure.hpp>

namespace liftbench::bench {
namespace {

using Harm = Grace::Harm;

/// How often a stuck part is compared with a working one, until they have differed.
constexpr Duration comparing_period = 5ms;

bool has_fault_step(const RunSpec& spec) {
    return spec.scenario && spec.scenario->all_faults().size() > spec.scenario->faults.size();
}

}  // namespace

class Faults::State final : private BusRule, private BusWatcher {
public:
    State(Rig& rig, bool driven, OnChange on_change, PresentValue present_value)
        : rig_{rig},
          grace_{rig.findings().grace()},
          on_change_{std::move(on_change)},
          drops_{rig.messages(), rig.spec().drop_percent, rig.spec().seed},
          outages_{rig},
          plugs_{rig},
          stuck_{rig},
          tampering_{rig, std::move(present_value)} {
        // A later drop must know which IDs have had their first frame.
        if (rig.spec().drop_percent > 0 || driven || has_fault_step(rig.spec())) watch_frames();
    }

    void inject(const Fault& fault) {
        watch_frames();
        // Named by their text, a fault's streams do not change with the other faults of a file.
        const std::string stream = fmt::format("{} #{}", fault.text, ++injected_[fault.text]);
        Injection& injection = injections_.emplace_back(*this, fault, stream);
        if (fault.kind == Fault::Kind::bus_errors && !std::exchange(watching_errors_, true))
            rig_.watch_buses(*this);
        if (fault.kind == Fault::Kind::drop && fault.burst) {
            injection.drop.on_drop = [this, &fault](const BusFrame& frame, bool single) {
                note_loss(fault, frame, single);
            };
        }
        if (fault.from == Duration{0}) {
            open(injection);
        } else {
            injection.put_off_until = rig_.simulator().now() + fault.from;
            injection.start.set_after(fault.from);
        }
    }

    void withdraw(const Fault& fault) {
        const auto injection =
            std::find_if(injections_.rbegin(), injections_.rend(),
                         [&](const auto& each) { return &each.fault == &fault; });
        if (injection == injections_.rend()) return;
        injection->withdrawn = true;
        injection->start.cancel();
        injection->finish.cancel();
        injection->put_off_until.reset();
        close(*injection);
    }

    void end_outages(bool of_set_length) {
        for (Injection& each : injections_) {
            const Fault& fault = each.fault;
            if (each.opened && fault.is_outage() &&
                (fault.length == never ? fault.comes_and_goes() : of_set_length))
                close(each);
        }
    }

    const Fault* never_begun() const {
        const auto found = std::ranges::find(injections_, false, &Injection::opened);
        return found == injections_.end() ? nullptr : &found->fault;
    }

    std::optional<Time> last_start() const {
        std::optional<Time> last;
        for (const Injection& each : injections_) last = std::max(last, each.put_off_until);
        return last;
    }

    const Fault* yet_to_begin() const {
        const auto found = std::ranges::find_if(
            injections_, [](const Injection& each) { return each.put_off_until && !each.opened; });
        return found == injections_.end() ? nullptr : &found->fault;
    }

    bool restart_awaited() const {
        return std::ranges::any_of(injections_, [](const Injection& each) {
            return each.active && each.fault.is_outage() &&
                   (each.fault.length != never || each.fault.comes_and_goes());
        });
    }

    const Fault* short_of_frames(bool in_time) const {
        for (const Injection& each : injections_) {
            if (each.opened && !each.withdrawn && each.messages_left > 0 &&
                (!in_time || (each.active && rig_.simulator().now() < each.frames_due)))
                return &each.fault;
        }
        return nullptr;
    }

    std::vector<FaultOutcome> outcomes() const {
        std::vector<FaultOutcome> all;
        for (const Injection& each : injections_) {
            if (each.fault.implied) continue;
            FaultOutcome& outcome =
                all.emplace_back(each.fault.where, each.fault.text,
                                 each.hits + each.drop.hits + each.delay.held + omissions(each));
            if (each.fault.kind == Fault::Kind::drop || each.fault.kind == Fault::Kind::bus_errors)
                outcome.frames = each.drop.frames;
        }
        return all;
    }

    const Fault* without_target() const {
        const auto found = std::ranges::find_if(
            injections_, [&](const Injection& each) { return !has_target(each); });
        return found == injections_.end() ? nullptr : &found->fault;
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
                     [this, &state] { state.babble(*this); }},
              compare{state.rig_.simulator(), sim::Phase::monitors,
                      [this, &state] { state.compare(*this); }} {}

        const Fault& fault;
        std::string stream;
        std::optional<Time> put_off_until;
        bool opened = false;
        bool active = false;
        bool withdrawn = false;
        std::size_t messages_left = 0;  ///< that have yet to reach the limit `frames`
        Time frames_due{0};
        std::uint64_t omissions_before = 0;
        std::uint64_t hits = 0;  ///< not including the hits that `drop` and `delay` count
        // Stuck parts that have not yet differed from working ones.
        std::vector<BusId> unharmed;
        Drop drop;  ///< bus errors draw from it too
        Delay delay;
        std::optional<sim::FailureProcess> process;
        sim::Alarm start;
        sim::Alarm finish;
        sim::Alarm babble;
        sim::Alarm compare;
    };

    bool occurs(const MessageInfo& message) const {
        using Sender = MessageInfo::Sender;
        const Sender sender = message.sender;
        const bool optional =
            sender == Sender::node_status || sender == Sender::optional_node ||
            sender == Sender::nobody ||
            ((sender == Sender::optional_echo || message.from_dbc) && !message.periodic());
        return drops_.has_seen(message.bus_id()) || (!optional && message.period != never);
    }

    bool has_target(const Injection& injection) const {
        const Fault& fault = injection.fault;
        if (fault.kind == Fault::Kind::bus_errors) {
            return injection.drop.frames > 0 ||
                   std::ranges::any_of(rig_.messages().network(), [&](const MessageInfo& each) {
                       return each.node && std::ranges::count(fault.nodes, *each.node) > 0 &&
                              each.sender != MessageInfo::Sender::plant && occurs(each);
                   });
        }
        if (fault.ids.empty() || fault.implied || fault.kind == Fault::Kind::stick ||
            (fault.every_id && !rig_.spec().bench.network))
            return true;
        return injection.drop.frames + injection.delay.held + injection.hits +
                       omissions(injection) >
                   0 ||
               std::ranges::any_of(fault.ids, [&](BusId id) {
                   const MessageInfo* message = rig_.messages().find_on_network(id);
                   return message == nullptr ? drops_.has_seen(id) : occurs(*message);
               });
    }

    /// All frames of a fault's messages that their senders have ever left out.
    std::uint64_t all_omissions(const Fault& fault) const {
        std::uint64_t sum = 0;
        for (const BusId id : fault.ids)
            sum += rig_.bus(id.bus).omissions(rig_.sender_of(*rig_.messages().find(id)), id.id);
        return sum;
    }

    /// Those since the fault last became active, if it is.
    std::uint64_t omissions(const Injection& injection) const {
        if (injection.fault.kind != Fault::Kind::silence || !injection.active) return 0;
        return all_omissions(injection.fault) - injection.omissions_before;
    }

    void set_omitted(Injection& injection, bool omitted) {
        const Fault& fault = injection.fault;
        const std::uint64_t so_far = all_omissions(fault);
        if (!omitted) injection.hits += so_far - injection.omissions_before;
        injection.omissions_before = so_far;
        for (const BusId id : fault.ids) {
            const MessageInfo& message = *rig_.messages().find(id);
            rig_.bus(id.bus).omit(rig_.sender_of(message), id.id, omitted);
            if (!omitted) continue;
            grace_.note(fault, Harm::omission, Grace::key(message));
            harm_message(fault, id);
        }
    }

    void tamper(Injection& injection) {
        const Fault& fault = injection.fault;
        tampering_.begin(fault, &injection,
                         [this, &injection](const MessageInfo& message, bool last) {
                             ++injection.hits;
                             harm_message(injection.fault, message.bus_id());
                             if (last && --injection.messages_left == 0)
                                 injection.finish.set_after(Duration{0});
                         });
        if (!fault.frames) return;
        injection.messages_left = fault.ids.size();
        double slowest = 0;
        for (const BusId id : fault.ids) {
            const MessageInfo& message = *rig_.messages().find(id);
            if (message.periodic())
                slowest = std::max(slowest,
                                   to_seconds(message.period) * static_cast<double>(message.pages));
        }
        const double wait = 2 * slowest * static_cast<double>(*fault.frames + 1) + 1;
        injection.frames_due = rig_.simulator().now() + grace_.lag() +
                               from_seconds(std::min(wait, to_seconds(longest_run)));
    }

    void harm_message(const Fault& fault, BusId id) {
        if (const MessageInfo* message = rig_.messages().find(id))
            grace_.note(fault, Harm::message, Grace::key(*message));
    }

    // The next frame of a periodic message makes a loss good, and firmware must survive a single
    // one.
    void note_loss(const Fault& fault, const BusFrame& frame, bool single) {
        const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
        if (message == nullptr) return;
        if (!message->periodic()) return harm_message(fault, frame.bus_id());
        const bool no_news = message->traits.quiet_when_zero && frame.data[0] == 0 &&
                             !heard_true_.contains(frame.id.raw());
        if (!single && !no_news) grace_.note_passing(*message, rig_.spec().plant->fault_grace());
    }

    /// Without power a node has no wires either.
    void note_silence(const Fault& fault, NodeIndex node) {
        grace_.note(fault, Harm::node, node);
        grace_.note(fault, Harm::silence, node);
        for (const MessageInfo& message : rig_.messages().all()) {
            if (message.node == node && message.sender != MessageInfo::Sender::plant)
                harm_message(fault, message.bus_id());
        }
    }

    void compare(Injection& injection) {
        std::erase_if(injection.unharmed, [&](BusId id) {
            if (!stuck_.differs(id.id)) return false;
            ++injection.hits;
            if (rig_.plant().misleads(id.id)) harm_message(injection.fault, id);
            return true;
        });
        if (!injection.unharmed.empty()) injection.compare.set_after(comparing_period);
    }

    bool watches(FrameId /*id*/) const override { return false; }
    void frame_ended(EndpointIndex /*sender*/, const BusFrame& /*frame*/, Fate /*fate*/) override {}

    void bus_error(const BusError& error) override {
        if (!error.enters(ErrorState::bus_off)) return;
        for (const Injection* injection : corrupting_) {
            for (const NodeIndex node : injection->fault.nodes) {
                if (rig_.is_at(node, error.endpoint)) note_silence(injection->fault, node);
            }
        }
    }

    void watch_frames() {
        if (std::exchange(watching_, true)) return;
        for (Bus& bus : rig_.buses()) bus.add_rule(*this);
    }

    void open(Injection& injection) {
        const Fault& fault = injection.fault;
        const std::uint32_t seed = rig_.spec().seed;
        injection.opened = true;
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
            grace_.end(injection.fault, rig_.spec().plant->fault_grace());
        }
        if (on_change_) on_change_(injection.fault, active);
        if (active) {
            begin(injection);
        } else {
            end(injection);
        }
    }

    /// Notes the hits and the harm of a fault that takes effect at once.
    void note_beginning(Injection& injection) {
        using enum Fault::Kind;
        const Fault& fault = injection.fault;
        if (fault.is_outage() || fault.kind == clock_drift || fault.kind == late ||
            fault.kind == unplug)
            injection.hits += fault.nodes.size();
        if (fault.kind == fail) ++injection.hits;
        for (const FrameId id : fault.part.harmed) harm_message(fault, id);
        if (!fault.is_outage() && !fault.cuts_off()) return;
        for (const NodeIndex node : fault.nodes) note_silence(fault, node);
        if (fault.kind != short_circuit) return;
        grace_.note(fault, Harm::crowding);
        for (const MessageInfo& message : rig_.messages().network()) {
            if (std::ranges::count(fault.buses, message.bus) > 0)
                harm_message(fault, message.bus_id());
        }
    }

    void begin(Injection& injection) {
        const Fault& fault = injection.fault;
        note_beginning(injection);
        switch (fault.kind) {
        case Fault::Kind::drop: drops_.begin(injection.drop); break;
        case Fault::Kind::delay:
            for (Bus& bus : rig_.buses()) bus.begin_delay(injection.delay);
            break;
        case Fault::Kind::stick:
            stuck_.begin(fault, &injection);
            injection.unharmed = fault.ids;
            compare(injection);
            break;
        case Fault::Kind::power_off:
        case Fault::Kind::reset: outages_.begin(fault); break;
        case Fault::Kind::bus_errors: corrupting_.push_back(&injection); break;
        case Fault::Kind::babble: babble(injection); break;
        case Fault::Kind::clock_drift: set_clocks(fault); break;
        case Fault::Kind::late: add_lateness(fault, fault.delay); break;
        case Fault::Kind::fail: count_failure(fault.part.number, 1); break;
        case Fault::Kind::corrupt:
        case Fault::Kind::stick_signal: tamper(injection); break;
        case Fault::Kind::silence: set_omitted(injection, true); break;
        case Fault::Kind::unplug: plugs_.set_pulled(fault, true); break;
        case Fault::Kind::short_circuit: shorts_.push_back(&injection); break;
        }
    }

    void end(Injection& injection) {
        const Fault& fault = injection.fault;
        switch (fault.kind) {
        case Fault::Kind::drop: drops_.end(injection.drop); break;
        case Fault::Kind::delay:
            for (Bus& bus : rig_.buses()) bus.end_delay(injection.delay);
            break;
        case Fault::Kind::stick:
            injection.compare.cancel();
            stuck_.end(fault, &injection);
            break;
        case Fault::Kind::power_off:
        case Fault::Kind::reset: outages_.end(fault); break;
        case Fault::Kind::bus_errors: std::erase(corrupting_, &injection); break;
        case Fault::Kind::babble: injection.babble.cancel(); break;
        case Fault::Kind::clock_drift: set_clocks(fault); break;
        case Fault::Kind::late: add_lateness(fault, -fault.delay); break;
        case Fault::Kind::fail: count_failure(fault.part.number, -1); break;
        case Fault::Kind::corrupt:
        case Fault::Kind::stick_signal: tampering_.end(&injection); break;
        case Fault::Kind::silence: set_omitted(injection, false); break;
        case Fault::Kind::unplug: plugs_.set_pulled(fault, false); break;
        case Fault::Kind::short_circuit: std::erase(shorts_, &injection); break;
        }
    }

    void count_failure(std::size_t part, int more) {
        rig_.plant().fail(part, (part_failures_[part] += more) > 0);
    }

    void babble(Injection& injection) {
        const Fault& fault = injection.fault;
        for (const NodeIndex index : fault.nodes) {
            Node& node = rig_.node(index);
            if (!node.health().powered) continue;
            const std::vector<BusIndex>& buses = rig_.spec().bench.nodes[index].buses;
            BusFrame frame = fault.babble;
            if (std::ranges::count(buses, frame.bus) == 0) frame.bus = buses.front();
            queue_on(node.endpoint(frame.bus), frame, Trigger::period);
            ++injection.hits;
            grace_.note(fault, Harm::node, index);
            grace_.note(fault, Harm::crowding);
            grace_.note(fault, Harm::forgery, frame.bus_id().key());
            if (!rig_.messages().is_wire(frame.bus_id())) harm_message(fault, frame.bus_id());
        }
        injection.babble.set_after(fault.every);
    }

    void set_clocks(const Fault& fault) {
        for (const NodeIndex node : fault.nodes)
            rig_.node(node).set_clock_drift(grace_.clock_drift(node));
    }

    void add_lateness(const Fault& fault, Duration more) {
        for (const NodeIndex node : fault.nodes) rig_.node(node).add_lateness(more);
    }

    // A destroyed frame is sent again, so the drops must not count it.
    Fate fate(EndpointIndex sender, const BusFrame& frame) override {
        if (!shorts_.empty() && is_shorted(frame.bus)) return Fate::destroyed;
        if (!corrupting_.empty() && destroys(sender)) return Fate::destroyed;
        const Fate fate = drops_.fate(sender, frame);
        const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
        if (fate == Fate::delivered && message != nullptr && message->traits.quiet_when_zero) {
            if (frame.data[0] != 0) {
                heard_true_.insert(frame.id.raw());
            } else {
                heard_true_.erase(frame.id.raw());
            }
        }
        return fate;
    }

    bool is_shorted(BusIndex bus) {
        bool shorted = false;
        for (Injection* injection : shorts_) {
            if (std::ranges::count(injection->fault.buses, bus) == 0) continue;
            ++injection->hits;
            shorted = true;
        }
        return shorted;
    }

    bool destroys(EndpointIndex sender) {
        const auto sends = [&](NodeIndex node) { return rig_.is_at(node, sender); };
        bool destroyed = false;
        for (Injection* injection : corrupting_) {
            const auto node = std::ranges::find_if(injection->fault.nodes, sends);
            if (node == injection->fault.nodes.end()) continue;
            ++injection->drop.frames;
            if (!injection->drop.random.chance(injection->drop.probability)) continue;
            destroyed = true;
            ++injection->drop.hits;
            grace_.note(injection->fault, Harm::node, *node);
            grace_.note(injection->fault, Harm::crowding);
        }
        return destroyed;
    }

    Rig& rig_;
    Grace& grace_;
    OnChange on_change_;
    DropRule drops_;
    Outages outages_;
    Plugs plugs_;
    StuckParts stuck_;
    Tampering tampering_;
    std::vector<Injection*> shorts_;
    std::vector<Injection*> corrupting_;
    std::set<std::uint32_t> heard_true_;  // raw IDs
    bool watching_ = false;
    bool watching_errors_ = false;
    std::map<std::size_t, int> part_failures_;  // how many faults hold each part failed
    std::map<std::string, int> injected_;       // how many faults were injected with each text
    std::deque<Injection> injections_;
};

Faults::Faults(Rig& rig, bool driven, OnChange on_change, PresentValue present_value)
    : state_{std::make_unique<State>(rig, driven, std::move(on_change), std::move(present_value))} {
}

Faults::~Faults() = default;

void Faults::inject(const Fault& fault) { state_->inject(fault); }

void Faults::end(const Fault& fault) { state_->withdraw(fault); }

void Faults::end_random_outages() { state_->end_outages(false); }

void Faults::end_temporary_outages() { state_->end_outages(true); }

const Fault* Faults::never_begun() const { return state_->never_begun(); }

std::optional<Time> Faults::last_start() const { return state_->last_start(); }

const Fault* Faults::yet_to_begin() const { return state_->yet_to_begin(); }

bool Faults::restart_awaited() const { return state_->restart_awaited(); }

const Fault* Faults::short_of_frames(bool in_time) const {
    return state_->short_of_frames(in_time);
}

std::vector<FaultOutcome> Faults::outcomes() const { return state_->outcomes(); }

const Fault* Faults::without_target() const { return state_->without_target(); }

}  // namespace liftbench::bench
