#include <algorithm>
#include <set>

#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/bench/lift/lift_signals.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/lift/names.hpp>

namespace liftbench::bench {
namespace {

class Subjects {
public:
    explicit Subjects(const RunSpec& spec) : bench_{spec.bench}, messages_{*spec.messages} {}

    bool has(ControllerId controller) const {
        return everything_ || kinds_.contains(controller.kind) ||
               std::ranges::count(controllers_, controller) > 0;
    }

    void add(const Signal& signal) {
        if (signal.source == Signal::Source::pin) {
            everything_ = true;
            return;
        }
        if (signal.source != Signal::Source::plant) return add_frame(signal.id());
        using enum LiftSignal;
        switch (static_cast<LiftSignal>(signal.place)) {
        case gap_front: return add_door(Hallway::front);
        case gap_back: return add_door(Hallway::back);
        case doors_closed: return add_kinds({ControllerKind::door});
        case brake: return add_kinds({ControllerKind::drive, ControllerKind::door});
        case load:
        case overloaded:
        case delivered: return;  // only passengers make these depend on a controller
        default: return add_kinds({ControllerKind::drive});
        }
    }

    void add(const Fault& fault) {
        everything_ = everything_ || fault.every_id || fault.kind == Fault::Kind::babble;
        for (const BusId each : fault.ids) add_frame(each);
        for (const std::size_t node : fault.nodes) {
            for (const Controller* controller : bench_.nodes[node].controllers)
                controllers_.push_back(id_of(*controller));
        }
        set_lift_going();
    }

    void add(const Step& each) {
        if (each.acts()) set_lift_going();
        if (const auto* send = std::get_if<step::Send>(&each.action))
            add_frame(send->frame.bus_id());
        const auto* action = std::get_if<PlantAction>(&each.action);
        if (const auto* press =
                action == nullptr ? nullptr : std::any_cast<step::Press>(&action->what)) {
            for (const Button button : press->buttons) {
                add(network_id(button.in_car() ? Type::car_call : Type::hall_call,
                               {button.landing.floor, button.landing.hallway, button.direction}));
            }
        }
        // Of the checks, only `expect` says whose signals it is about.
        everything_ = everything_ || (each.checks() && !each.is<step::Expect>()) ||
                      each.is<step::Play, step::Type, step::SetPins>();
    }

    /// A stimulus reaches the dispatcher, the drive and the doors, which all wait for each other.
    void set_lift_going() {
        add_kinds({ControllerKind::dispatcher, ControllerKind::drive, ControllerKind::door});
    }

private:
    void add_kinds(std::initializer_list<ControllerKind> kinds) { kinds_.insert(kinds); }

    void add_door(Hallway hallway) {
        for (const Side side : left_and_right)
            add_sender(network_id(Type::door_motor, {.hallway = hallway, .side = side}));
    }

    bool add_sender(FrameId id) {
        const std::optional<ControllerId> sender = controller_of(id);
        if (sender && !has(*sender)) controllers_.push_back(*sender);
        return sender.has_value();
    }

    void add_frame(BusId id) {
        const MessageInfo* message = messages_.find(id);
        if (message == nullptr || !message->from_dbc) return add(id.id);
        everything_ = everything_ || !message->is_carrier();
        for (const std::size_t row : message->carried) add(messages_.all()[row].id);
    }

    /// The controller that sends this message, or that moves what this sensor reads.
    void add(FrameId id) {
        if (add_sender(id)) return;
        switch (type_of(id)) {
        case Type::door_closed:
        case Type::door_opened:
        case Type::door_reversal: return add_door(indices_of(id).hallway);
        case Type::hoistway_limit:
        case Type::level:
        case Type::car_level_position:
        case Type::at_floor: return add_kinds({ControllerKind::drive});
        case Type::emergency_brake:
        case Type::car_weight:
        case Type::car_weight_alarm: return set_lift_going();
        default: everything_ = true;
        }
    }

    const BenchSpec& bench_;
    const MessageSet& messages_;
    bool everything_ = false;
    std::set<ControllerKind> kinds_;
    std::vector<ControllerId> controllers_;
};

bool is_off_throughout(const Controller* controller, const Scenario& scenario,
                       const BenchSpec& bench) {
    const auto holds_it = [&](std::size_t node) {
        return std::ranges::count(bench.nodes[node].controllers, controller) > 0;
    };
    const auto ends_something = [](const Step* each) {
        return std::holds_alternative<step::EndNamed>(each->action);
    };
    return std::ranges::none_of(scenario.all_steps(), ends_something) &&
           std::ranges::any_of(scenario.faults, [&](const Fault& fault) {
               return fault.kind == Fault::Kind::power_off && fault.from == Duration{0} &&
                      fault.length == never && !fault.comes_and_goes() &&
                      std::ranges::any_of(fault.nodes, holds_it);
           });
}

}  // namespace

Controllers LiftSyntax::subjects(const Scenario& scenario, const RunSpec& spec,
                                 const Controllers& declared) const {
    const bool has_passengers = spec.has_work() || scenario.gives_work();
    Subjects subjects{spec};
    if (lift_setup_of(spec).start_position) subjects.set_lift_going();
    for (const Fault* fault : scenario.all_faults()) subjects.add(*fault);
    for (const Step* each : scenario.all_steps()) subjects.add(*each);
    for (const Condition* condition : conditions_of(scenario, spec.rules)) {
        for (const Signal& signal : condition->signals()) subjects.add(signal);
    }
    const Controllers all = spec.plant->controllers();
    Controllers chosen;
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Controller* controller) {
        return std::ranges::count(declared, controller) > 0 ||
               ((has_passengers || subjects.has(id_of(*controller))) &&
                !is_off_throughout(controller, scenario, spec.bench));
    });
    return chosen.empty() ? all : chosen;
}

}  // namespace liftbench::bench
