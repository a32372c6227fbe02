#include "tank.hpp"
#include "tank_plant.hpp"

namespace liftbench::tank {

namespace {

using namespace bench::hunt;

enum TankState : State { pumping = 1, resting };

class TankTracker final : public StateTracker {
public:
    explicit TankTracker(const Tank& tank) : tank_{tank} {}
    States look(States /*before*/) override { return set_of(tank_.pumping() ? pumping : resting); }

private:
    const Tank& tank_;
};

class TankHuntModel final : public HuntModel {
public:
    const StateTable& states() const override { return states_; }
    std::unique_ptr<StateTracker> track(bench::Rig& rig) const override {
        return std::make_unique<TankTracker>(dynamic_cast<Tank&>(rig.plant()));
    }
    std::string_view stimulus_keys() const override { return "drain"; }

    bool describe(const bench::PlantAction& action, const EntrySource& /*source*/,
                  EnvelopeEntry& entry) const override {
        entry.kind = EnvelopeEntry::Kind::call;
        entry.parts.emplace_back();
        entry.most = static_cast<std::int32_t>(std::any_cast<Drain>(action.what).percent);
        entry.amount_key = "drain";
        entry.unit = "%";
        return true;
    }

private:
    StateTable states_{.names = {"", "pumping", "resting"},
                       .aims_of_calls = {no_state, resting},
                       .aims_of_faults = {pumping}};
};

}  // namespace

std::shared_ptr<const HuntModel> tank_hunt_model(const bench::RunSpec& /*spec*/) {
    return std::make_shared<TankHuntModel>();
}

}  // namespace liftbench::tank
