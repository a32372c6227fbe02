#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <liftbench/bench/replay/node_faults.hpp>
#include <liftbench/bench/replay/start_estimate.hpp>
#include <liftbench/bench/replay/wire_trace.hpp>
#include <liftbench/bench/results/recording_reader.hpp>

namespace liftbench::bench::replay {

/// Picks one node's part out of a recording, in order of time. The reader looks a second or two
/// ahead.
class EventReader {
public:
    /// `reader` must keep the prelude. `file` is for error messages. `played_as` is the placement
    /// of the firmware that plays. In the node's own it will take as long to start as it did, and
    /// in another it is started at its first output, if it owes one. `trace` is told of the
    /// continuous wire; the caller advances `trace` at each WireIn of that wire.
    EventReader(RecordingReader& reader, std::string file, const RunSpec& run, WireTrace& trace,
                std::size_t node, Placement played_as);

    /// The next event, or nothing at the end. Throws UserError once all that comes before a damaged
    /// record has been given.
    std::optional<RecordedEvent> next();

    /// The end of the recording. Known once `next` has given nothing.
    Time end() const { return read_; }

    /// When the scenario's clock started. This call reads on as far as that time, and `next` then
    /// gives no more events.
    Time origin();

    /// What a user should know of the parts that cannot be compared.
    const std::vector<std::string>& notes() const { return notes_; }

    /// Why the events end before the recording does, if the rest could not be played rightly.
    const std::optional<std::string>& refusal() const { return refusal_; }

private:
    /// The node's view of one bus.
    struct BusState {
        bool joined = false;
        std::optional<EndpointIndex> endpoint;
        bool shares_endpoint = false;
        ErrorState error_state = ErrorState::active;
        Time frame_ended{0};  // `never` after an error, whose length the recording does not have
        Time last_idle{0};
    };

    void read();
    void finish();
    void add(Time time, decltype(RecordedEvent::what) what);
    void note(Time time, const std::string& text);
    bool is_own(BusId id) const;
    void power_on(ResetCause cause);
    void boot();
    bool is_on_pins(const MessageInfo& wire) const;
    void watch_bus(const BusFrame& frame, Time began);
    void take_input(const BusFrame& frame, bool rejected);
    void take_own(const BusFrame& frame, Time began);

    void take(const recorded::Start& start);
    void take(const recorded::Sender& sender);
    void take(const recorded::SentFrame& sent);
    void take(const recorded::Unaltered& sent) { unaltered_ = sent.frame; }
    void take(const recorded::Typed& typed);
    void take(const recorded::PinDriven& driven);
    void take(const recorded::End& end);
    void take(const BusError& error);
    void take(const recorded::WireValue& wire);
    void take(const recorded::Fault& fault);
    void take(const recorded::Heard& heard);
    void take(const recorded::Step& step);
    void take(const PlantEvent& event);

    RecordingReader& reader_;
    std::string file_;
    const RunSpec& run_;
    const MessageSet& messages_;
    std::size_t index_;
    const NodeSpec& node_;
    Placement played_as_;
    bool starts_with_power_;
    NodeFaults faults_;
    Time last_step_ = never;
    std::set<std::string> late_silences_;  // the texts of those that a step has begun

    std::deque<RecordedEvent> events_;
    WireTrace& trace_;
    FrameId continuous_;  // the continuous wire, or an invalid ID
    std::vector<std::string> notes_;
    Time given_ = earliest_event;
    Time read_{0};
    Time given_until_{0};  // when the node can take the next message of a carrier
    std::optional<Time> origin_;
    bool ended_ = false;
    bool damaged_ = false;

    std::optional<StartEstimate> booting_;
    ResetCause cause_ = ResetCause::power;
    std::vector<BusState> buses_;
    Time last_fault_{0};
    std::optional<BusFrame> unaltered_;  // what the sender of the next frame had sent
    std::optional<std::string> refusal_;
};

}  // namespace liftbench::bench::replay
