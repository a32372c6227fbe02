#pragma once

#include <liftbench/bench/flash/expectation.hpp>
#include <liftbench/bench/flash/rom_start.hpp>
#include <liftbench/bench/flash/tools.hpp>
#include <liftbench/bench/nodes/io_board.hpp>
#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/bench/ports/port.hpp>
#include <liftbench/bench/ports/slcan_line.hpp>
#include <liftbench/bench/ports/wire_port.hpp>
#include <liftbench/bench/rig/node.hpp>

namespace liftbench::bench {

/// A real board, or a program that someone else started. Its first start is a reset, and a check
/// of its firmware; but an ECU that is known only by its DBC is taken as it is. Nothing waits:
/// `supervise` carries out what the other calls ask for, and until then the bench takes no notice
/// of what the node sends.
class ExternalNode final : public Node {
public:
    using OnOutput = std::function<void(std::string_view line)>;

    /// `ports` has one for each of the node's buses, and `console` and `io` may be null. Throws
    /// UserError for a bad image or a missing program.
    ExternalNode(const RunSpec& run, NodeIndex index, std::vector<Port*> ports, WirePort& wires,
                 SlcanLine* console, IoBoard* io, OnOutput on_output);
    /// Leaves the board with power.
    ~ExternalNode() override;

    Endpoint& endpoint(BusIndex bus) override {
        return **std::ranges::find(ports_, bus, &Port::bus);
    }
    WireLink& wire_link() override { return wires_; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    Health health() const override { return health_; }
    bool type(std::string_view text) override {
        return console_ != nullptr && health_.powered && console_->write_text(text);
    }
    void drive_pin(Pin pin, const PinDrive& how) override { io_->drive_pin(pin, how); }
    void watch_pin(Pin pin, const std::function<void(const PinState&)>& on_change) override {
        io_->watch_pin(pin, on_change);
    }

    bool running() const { return stage_ == Stage::running; }

    /// False until a board on our platform has shown that it has the right image and configuration.
    bool identified() const { return config_checked_; }

    /// Why the node's reset or power command failed. The firmware is not to blame for that.
    const std::optional<std::string>& command_failure() const { return command_failure_; }

    /// `overhear` is told of every frame on the node's port. `heard` is told of each of the node's
    /// own frames and wire values.
    void overhear(const BusFrame& frame, Time now);
    void heard();

    /// The frames written to the node's port expire, because nobody acknowledges them.
    void unacknowledged();

    void supervise(Time now);

private:
    enum class Stage : std::uint8_t { off, due, commanded, asked, restarting, running };
    /// What keeps the board from running.
    enum class Hold : std::uint8_t { none, power_command, relay, reset_line };

    void silence();
    void restart(Time now);
    void begin_running(Time now);
    Hold power_switch() const {
        return spec_.external.commands.power_off.empty() ? Hold::relay : Hold::power_command;
    }
    void hold(Hold how, Time now);
    void let_go(Time now);
    void leave_rom(Time now);
    void launch(const Command& command, Time now);
    bool command_over(Time now);
    void request(std::initializer_list<std::uint8_t> bytes, Time now);
    void fail(const std::string& what);

    const NodeSpec& spec_;
    NodeIndex index_;
    const BenchSpec& bench_;
    std::vector<Port*> ports_;
    SlcanLine* console_;
    IoBoard* io_;
    /// Where it takes a request for a reset: at its own address, or else at that of our boards.
    std::optional<Diagnostics> diagnostics_;
    bool may_be_starved_;
    WirePort& wires_;
    OnOutput on_output_;
    Command reset_;
    Expectation expectation_;

    Health health_;
    Stage stage_ = Stage::off;
    Hold hold_ = Hold::none;
    Time since_{0};
    Time asked_at_{0};
    std::unique_ptr<ChildProcess> child_;
    std::string command_line_;
    std::string last_output_;
    std::optional<std::string> command_failure_;

    std::optional<RomStart> rom_start_;
    bool may_be_in_rom_ = false;  // it has neither answered nor been told to leave, in this stage
    bool starts_in_rom_ = false;

    Time status_at_ = never;
    bool config_checked_ = false;
};

}  // namespace liftbench::bench
