#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/faults/fault_actions.hpp>
#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/plant/sim/failure.hpp>

namespace liftbench::bench {
namespace {

bool has_fault_step(const RunSpec& spec) {
    return spec.scenario && spec.scenario->all_faults().size() > spec.scenario->faults.size();
}

}  // namespace

/// Begins and ends each fault at its times.
class Faults::State {
public:
    State(Rig& rig, bool driven, OnChange on_change, PresentValue present_value)
        : rig_{rig},
          grace_{rig.findings().grace()},
          on_change_{std::move(on_change)},
          actions_{rig, driven || has_fault_step(rig.spec()), std::move(present_value)} {}

    void inject(const Fault& fault) {
        // Named by their text, a fault's streams do not change with the other faults of a file.
        const std::string stream = fmt::format("{} #{}", fault.text, ++injected_[fault.text]);
        Injection& injection = injections_.emplace_back(*this, fault, stream);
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
            if (each.opened && (fault.is_outage() || fault.cuts_off()) &&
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
            if (!each.fault.implied) all.push_back(actions_.outcome(each));
        }
        return all;
    }

    const Fault* without_target() const {
        const auto found = std::ranges::find_if(
            injections_, [&](const Injection& each) { return !actions_.has_target(each); });
        return found == injections_.end() ? nullptr : &found->fault;
    }

private:
    struct Injection : FaultActions::Injection {
        Injection(State& state, const Fault& injected, const std::string& stream_name)
            : FaultActions::Injection{state.actions_, injected, stream_name,
                                      [this] { finish.set_after(Duration{0}); }},
              stream{stream_name},
              start{state.rig_.simulator(), sim::Phase::plant,
                    [this, &state] { state.open(*this); }},
              finish{state.rig_.simulator(), state.phase_of_end(injected),
                     [this, &state] { state.close(*this); }} {}

        std::string stream;
        std::optional<Time> put_off_until;
        bool opened = false;
        bool withdrawn = false;
        std::optional<sim::FailureProcess> process;
        sim::Alarm start;
        sim::Alarm finish;
    };

    sim::Phase phase_of_end(const Fault& fault) const {
        using enum Fault::Kind;
        const bool makes_frames =
            fault.kind == corrupt || fault.kind == stick_signal || fault.kind == silence;
        return makes_frames && fault.from == Duration{0} && !fault.frames ? rig_.phase_of_steps()
                                                                          : sim::Phase::plant;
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
            actions_.begin(injection);
        } else {
            actions_.end(injection);
        }
    }

    Rig& rig_;
    Grace& grace_;
    OnChange on_change_;
    FaultActions actions_;
    std::map<std::string, int> injected_;  // how many faults were injected with each text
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
