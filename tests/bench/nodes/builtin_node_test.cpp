#include <liftbench/bench/bus/drop_rule.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/can_db/support/error.hpp>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

/// What a node's firmware has been told since it last started, and how it answers.
struct Log {
    firmware::Host* host = nullptr;
    firmware::Config config;
    std::vector<Frame> received;
    std::vector<Frame> sent;
    std::vector<Frame> wires;
    std::vector<Time> polls;
    Time last_received{0};
    std::function<Time(Time)> on_poll;
};

class Probe final : public firmware::Firmware {
public:
    Probe(Log& log, bool willing) : log_{log}, willing_{willing} {}

    bool start(const firmware::Config& config, firmware::Host& host) override {
        log_ = {&host, config};
        return willing_;
    }
    void frame_received(const Frame& frame, Time now) override {
        log_.received.push_back(frame);
        log_.last_received = now;
    }
    void frame_sent(const Frame& frame, Time /*now*/) override { log_.sent.push_back(frame); }
    void wire_changed(const Frame& value, Time /*now*/) override { log_.wires.push_back(value); }
    Time poll(Time now) override {
        log_.polls.push_back(now);
        return log_.on_poll ? log_.on_poll(now) : never;
    }

private:
    Log& log_;
    bool willing_;
};

/// The six nodes, powered, each with a probe for firmware.
struct Probed : testing::Test {
    Probed() {
        for (NodeIndex index = 0; index < rig.node_count(); ++index) {
            spec.bench.nodes[index].builtin.firmware = [this, index] {
                return program_of(std::make_unique<Probe>(logs[index], willing));
            };
            rig.power_on(index, ResetCause::power);
        }
    }

    void run_until(Time time) { rig.simulator().run_until(time); }

    bool willing = true;
    LiftRun spec = reference_spec();
    std::vector<Log> logs{spec.bench.nodes.size()};
    Log& drive = logs[node_index(spec, "drive")];
    Log& door = logs[node_index(spec, "door-front")];
    Log& car = logs[node_index(spec, "car")];
    Log& hall = logs[node_index(spec, "hall")];
    Rig rig{spec};
    std::vector<std::unique_ptr<BuiltinNode>> nodes = mount_builtin_nodes(rig);
    sim::Subscription<plant::SafetyTrip> trips{
        rig.channels(), plant::safety_channel,
        [](const auto& trip) { ADD_FAILURE() << trip.value.monitor; }};
    plant::Lift& lift = lift_of(rig);

    const Frame slow_up = msg::drive().wire().frame({Speed::slow, Direction::up});
    const Frame desired = msg::desired_floor().frame({Floor{3}});
    const Button button = up_button(front(3));
};

using NodeWires = Probed;

TEST_F(NodeWires, ObeyOnlyTheirOwnNode) {
    hall.host->write_wire(slow_up);
    drive.host->write_wire(msg::drive().frame({Speed::slow, Direction::up}));
    drive.host->write_wire(msg::drive_speed().wire().frame({100, Direction::up}));
    drive.host->send(slow_up, Trigger::event);
    run_until(100ms);
    EXPECT_FALSE(lift.car().moving());
    drive.host->write_wire(slow_up);
    EXPECT_TRUE(lift.car().moving());
}

TEST_F(NodeWires, KeepTheirValueThroughAMalformedWrite) {
    drive.host->write_wire(slow_up);
    drive.host->write_wire({slow_up.id, 1, {0}});
    drive.host->write_wire({slow_up.id, 2, {0, 3}});
    drive.host->write_wire({slow_up.id, 200});
    run_until(2s);
    EXPECT_DOUBLE_EQ(lift.car().velocity(), 0.25);
}

TEST_F(NodeWires, ShowAButtonAtOnceAndOnlyToItsOwnNode) {
    run_until(3ms);
    lift.panel().press(button);
    lift.panel().release(button);
    hall.wires.clear();
    run_until(3ms);
    const auto wire = msg::call(button).wire();
    EXPECT_THAT(hall.wires, ElementsAre(wire.frame(true), wire.frame(false)));
    EXPECT_THAT(car.wires, Not(Contains(testing::Field(&Frame::id, wire.id))));
}

TEST_F(NodeWires, ShowTheWeightAlarmToEveryNode) {
    lift.add_load(1401);
    run_until(0s);
    for (const Log& log : logs)
        EXPECT_THAT(log.wires, Contains(msg::car_weight_alarm().wire().frame(true)));
}

TEST_F(NodeWires, GiveThePresentSpeedAtAnyPoll) {
    drive.on_poll = [](Time now) { return now < 123ms ? Time{123ms} : never; };
    drive.host->write_wire(slow_up);
    run_until(123ms);
    EXPECT_EQ(drive.wires.back(), msg::drive_speed().wire().frame({123, Direction::up}));
}

TEST_F(NodeWires, RestAtOnceWhenTheirNodeLosesPowerAndNoOthersDo) {
    door.host->write_wire(
        msg::door_motor(Hallway::front, Side::left).wire().frame(DoorCommand::open));
    hall.host->write_wire(msg::lamp(button).wire().frame(true));
    car.host->write_wire(msg::car_lantern(Direction::up).wire().frame(true));
    run_until(1040ms);
    rig.node("door-front").power_off();
    rig.node("car").power_off();
    run_until(2s);
    EXPECT_NEAR(lift.door(Hallway::front).gap(), 25, 1e-6);
    EXPECT_TRUE(lift.panel().lanterns_dark());
    EXPECT_FALSE(lift.panel().indicator());
    EXPECT_TRUE(lift.panel().lit(button));
}

TEST_F(NodeWires, RestAfterAResetUntilTheSameValueIsWrittenAgain) {
    drive.host->write_wire(slow_up);
    run_until(1s);
    rig.power_on(node_index(rig.spec(), "drive"), ResetCause::pin);
    run_until(1100ms);
    EXPECT_NEAR(lift.car().velocity(), 0.15, 1e-6);
    drive.host->write_wire(slow_up);
    run_until(2s);
    EXPECT_DOUBLE_EQ(lift.car().velocity(), 0.25);
}

using Builtin = Probed;

TEST_F(Builtin, HearsWhatItListensToButNotItself) {
    for (Log* log : {&drive, &hall}) log->host->listen(desired.id);
    hall.host->send(desired, Trigger::event);
    run_until(30ms);
    EXPECT_THAT(drive.received, ElementsAre(desired));
    EXPECT_THAT(hall.received, IsEmpty());
    EXPECT_THAT(hall.sent, ElementsAre(desired));
}

TEST_F(Builtin, IsHandedItsOwnFramesEvenWhenTheyAreDropped) {
    DropRule drops{rig.messages(), 100, 1};
    rig.bus(0).add_rule(drops);
    drive.host->listen(desired.id);
    for (int i = 0; i < 4; ++i) hall.host->send(desired, Trigger::event);
    run_until(30ms);
    EXPECT_EQ(drive.received.size(), 2U);
    EXPECT_EQ(hall.sent.size(), 4U);
}

TEST_F(Builtin, SendsNothingThatACanControllerCouldNot) {
    const FrameId id = FrameId::standard(0x123);
    drive.host->listen(id);
    EXPECT_FALSE(hall.host->send({FrameId{}}, Trigger::event));
    EXPECT_FALSE(hall.host->send({FrameId::from_raw(0x800)}, Trigger::event));
    EXPECT_FALSE(hall.host->send({id, 9}, Trigger::event));
    EXPECT_TRUE(hall.host->send({id, 1, {7, 8, 9}}, Trigger::event));
    EXPECT_TRUE(hall.host->send({id.as_remote(), 1, {7}}, Trigger::event));
    hall.host->write_wire({msg::lamp(button).wire().id, 1, {1, 8, 9}});
    run_until(30ms);
    EXPECT_THAT(drive.received, ElementsAre(Frame{id, 1, {7}}, Frame{id.as_remote(), 1}));
    EXPECT_THAT(rig.wires().values(), Contains(msg::lamp(button).wire().frame(true)));
}

TEST_F(Builtin, IsSilentAndDeafWithoutPower) {
    drive.host->listen(desired.id);
    hall.host->listen(msg::car_weight().id);
    hall.host->send(desired, Trigger::event);
    rig.node("hall").power_off();
    lift.panel().press(button);
    run_until(300ms);
    EXPECT_FALSE(rig.node("hall").health().powered);
    EXPECT_THAT(drive.received, IsEmpty());
    EXPECT_THAT(hall.received, IsEmpty());
    EXPECT_THAT(hall.wires, IsEmpty());
    EXPECT_THAT(hall.polls, IsEmpty());
}

TEST_F(Builtin, StartsAfreshOnItsOwnClockAfterAReset) {
    lift.panel().press(button);
    run_until(1010ms);
    rig.power_on(node_index(rig.spec(), "hall"), ResetCause::pin);
    hall.on_poll = [](Time now) { return now + 40ms; };
    hall.host->listen(msg::emergency_brake().id);
    run_until(1095ms);
    EXPECT_THAT(hall.polls, ElementsAre(0ms, 40ms, 80ms));
    EXPECT_GT(hall.last_received, 40ms);
    EXPECT_LT(hall.last_received, 41ms);
    EXPECT_THAT(hall.wires, Contains(msg::call(button).wire().frame(true)));
    EXPECT_EQ(hall.config.reset_cause, ResetCause::pin);
    EXPECT_EQ(rig.node("hall").health().starts, 2U);
}

TEST_F(Builtin, KeepsNothingOfItsLastLifeWhenPoweredOnTwice) {
    hall.host->write_wire(msg::lamp(button).wire().frame(true));
    hall.host->send(desired, Trigger::event);
    rig.power_on(node_index(rig.spec(), "hall"), ResetCause::power);
    run_until(30ms);
    EXPECT_TRUE(lift.panel().at_rest(button));
    EXPECT_THAT(hall.sent, IsEmpty());
}

TEST_F(Builtin, CannotStopTheClockByAlwaysWantingAPoll) {
    hall.on_poll = [](Time now) { return now; };
    car.on_poll = [this](Time /*now*/) {
        if (car.polls.size() < 10'000) car.host->request_poll();
        return never;
    };
    run_until(10us);
    EXPECT_EQ(hall.polls.back(), 10us);
    EXPECT_EQ(car.polls.back(), 10us);
}

TEST_F(Builtin, NeverCallsFirmwareThatRefusedItsConfiguration) {
    willing = false;
    rig.power_on(node_index(rig.spec(), "hall"), ResetCause::pin);
    lift.panel().press(button);
    run_until(30ms);
    EXPECT_THAT(hall.polls, IsEmpty());
    EXPECT_THAT(rig.node("hall").health().failure.value().text,
                testing::HasSubstr("refused to start after a reset"));

    Rig fresh{spec};
    const auto fresh_nodes = mount_builtin_nodes(fresh);
    EXPECT_THROW(fresh.node("hall").power_on(ResetCause::power), UserError);
    EXPECT_FALSE(fresh.node("hall").health().powered);
}

TEST_F(Probed, IsHeardOnlyOnceItsFirmwareHasSentOrWrittenSinceItsStart) {
    Node& node = rig.node("hall");
    node.endpoint(0).queue({FrameId::standard(1)}, Trigger::event);  // as babble does
    run_until(10ms);
    EXPECT_FALSE(node.health().heard);
    hall.host->send({FrameId::standard(2)}, Trigger::event);
    EXPECT_TRUE(node.health().heard);
    node.power_on(ResetCause::pin);
    run_until(20ms);
    EXPECT_FALSE(node.health().heard);
    hall.host->write_wire(msg::lamp(up_button(front(3))).wire().frame(false));
    EXPECT_TRUE(node.health().heard);
    node.power_off();
    EXPECT_FALSE(node.health().heard);
}

}  // namespace
}  // namespace liftbench::bench
