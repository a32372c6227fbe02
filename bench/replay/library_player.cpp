#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/config/node_config.hpp>
#include <liftbench/bench/library/library_firmware.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/bench/replay/player.hpp>
#include <liftbench/can_db/host/text.hpp>
#include <liftbench/firmware/abi/translate.hpp>

namespace liftbench::bench::replay {
namespace {

/// For a recorded builtin node it makes the calls that BuiltinNode made, in the same order.
class LibraryPlayer final : public Player, private firmware::Host {
public:
    LibraryPlayer(Stage& stage, const RunSpec& run, const NodeSpec& recorded,
                  const NodeSpec& firmware)
        : stage_{stage},
          spec_{firmware},
          placement_{recorded.placement},
          config_{node_config(run, recorded)} {
        config_.refresh_wires = placement_ != Placement::builtin;
        if (!spec_.library.empty()) library_.emplace(spec_.library);
    }

    void power_on(const event::PowerOn& how, std::span<const Frame> wires) override {
        const std::map<std::uint32_t, Frame> missed = std::move(missed_);
        power_off();
        firmware_ = make_firmware();
        config_.reset_cause = how.cause;
        clock_.restart(stage_.now());
        const bool refused = !firmware_->start(config_, *this) && !failed_;
        const bool again = std::exchange(started_, true) || how.cause != ResetCause::power;
        if (refused && again) {
            power_off();
            return stage_.fail(refused_after_reset);
        }
        if (refused) {
            throw UserError{
                fmt::format("the firmware refused the configuration of node {}; check that it "
                            "implements every controller that the recording gives that node",
                            quote(spec_.name))};
        }
        // Outside the bench a node gets its wires once it has been heard.
        if (how.powered) run_ahead(*how.powered);
        for (const Frame& value : wires) wire_changed(value);
        request_poll();
        if (ahead_ == Duration{0}) return;
        for (const auto& [id, frame] : missed) receive(frame);
    }

    void power_off() override {
        firmware_.reset();
        wanted_.clear();
        missed_.clear();
        wire_changes_.clear();
        written_.clear();
        speed_ = {};
        ahead_ = {};
        due_ = never;
        spoke_ = wants_other_ids_ = false;
    }

    void set_clock_drift(std::int32_t ppm) override {
        clock_.set_drift(ppm, stage_.now());
        if (firmware_) request_poll();
    }

    void set_lateness(Duration by) override { lateness_ = by; }

    bool receive(const Frame& frame) override {
        if (!firmware_) {
            if (find_type(frame.id) != nullptr) missed_[frame.id.raw()] = frame;
            return false;
        }
        if (!(is_network(frame.id) ? wanted_.contains(frame.id.raw()) : wants_other_ids_))
            return false;
        update_wires();
        firmware_->frame_received(frame, clock());
        if (placement_ == Placement::process) request_poll();
        return true;
    }

    void wire_changed(const Frame& value) override {
        if (!firmware_) return;
        if (!reads_speed() || type_of(value.id) != Type::drive_speed) {
            wire_changes_.push_back(value);
        } else if (value == speed_) {
            return;
        }
        request_poll();
    }

    void sent(const Frame& frame) override {
        if (!firmware_ || placement_ == Placement::process) return;
        update_wires();
        firmware_->frame_sent(frame, clock());
    }

    void bus_idle(Time /*until*/) override {}
    Time due() const override { return due_; }

    void step() override {
        const Time now = stage_.now();
        due_ = never;
        if (std::exchange(polled_at_, now) != now) polls_at_instant_ = 0;
        ++polls_at_instant_;
        const Time reading = std::max(poll(), ahead_) - ahead_;
        const Time deadline =
            std::min(clock_.when_it_reads(reading), never - lateness_) + lateness_;
        due_ = std::min(due_, std::max(deadline, now + least_pause));
    }

    Time clock() const override { return clock_.read(stage_.now()) + ahead_; }

private:
    static constexpr Duration least_pause = 1us;
    static constexpr int most_polls_at_an_instant = 16;

    static bool is_network(FrameId id) { return id.raw() - FrameId::extended(0).raw() < 0x10000; }
    bool reads_speed() const { return placement_ == Placement::builtin; }

    std::unique_ptr<firmware::Firmware> make_firmware() {
        if (!library_) return spec_.firmware ? spec_.firmware() : make_reference_firmware();
        return load_firmware(*library_, [this](const std::string& how) {
            failed_ = true;
            stage_.fail(how);
        });
    }

    void run_ahead(Duration most) {
        while (!spoke_ && !failed_ && ahead_ < most) {
            const Time deadline = poll();
            if (!spoke_) ahead_ = std::min(std::max(deadline, ahead_ + least_pause), most);
        }
    }

    // A process takes a frame as sent once it has written it.
    Time poll() {
        update_wires();
        const Time deadline = firmware_->poll(clock());
        if (!written_.empty()) request_poll();
        for (const Frame& frame : std::exchange(written_, {}))
            firmware_->frame_sent(frame, clock());
        return deadline;
    }

    void update_wires() {
        const std::optional<Frame> present = reads_speed() ? stage_.speed() : std::nullopt;
        if (present && std::exchange(speed_, *present) != *present)
            firmware_->wire_changed(*present, clock());
        for (const Frame& value : std::exchange(wire_changes_, {}))
            firmware_->wire_changed(value, clock());
    }

    bool send(const Frame& frame, Trigger trigger) override {
        const std::optional<Frame> whole = firmware::as_sent(frame);
        if (!whole || !stage_.send(*whole, trigger)) return false;
        spoke_ = true;
        if (placement_ == Placement::process) written_.push_back(*whole);
        return true;
    }

    void write_wire(const Frame& value) override {
        spoke_ = true;
        stage_.write_wire(firmware::as_sent(value).value_or(value));
    }

    void listen(FrameId id) override {
        if (is_network(id)) {
            wanted_.insert(id.raw());
        } else if (!is_wire(id)) {
            wants_other_ids_ = true;
        }
    }

    void request_poll() override {
        const Time now = stage_.now();
        const bool spinning = now == polled_at_ && polls_at_instant_ >= most_polls_at_an_instant;
        due_ = std::min(due_, spinning ? now + least_pause : now);
    }

    void log(std::string_view line) override { stage_.log(line); }

    Stage& stage_;
    const NodeSpec& spec_;
    Placement placement_;
    firmware::Config config_;
    std::optional<LibraryFile> library_;
    bool started_ = false;
    bool failed_ = false;
    NodeClock clock_;
    Duration lateness_{0};
    Duration ahead_{0};
    bool spoke_ = false;
    std::unordered_set<std::uint32_t> wanted_;
    bool wants_other_ids_ = false;
    std::map<std::uint32_t, Frame> missed_;  // the last of each ID before its first output
    std::vector<Frame> wire_changes_;
    std::vector<Frame> written_;
    Frame speed_;
    Time due_ = never;
    Time polled_at_ = never;
    int polls_at_instant_ = 0;
    std::unique_ptr<firmware::Firmware> firmware_;  // last, as its destructors may call the host
};

}  // namespace

std::unique_ptr<Player> make_library_player(Stage& stage, const RunSpec& run,
                                            const NodeSpec& recorded, const NodeSpec& firmware) {
    return std::make_unique<LibraryPlayer>(stage, run, recorded, firmware);
}

}  // namespace liftbench::bench::replay
