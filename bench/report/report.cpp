#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/inspect/error_time.hpp>
#include <liftbench/bench/os/json.hpp>
#include <liftbench/bench/os/record_file.hpp>
#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/report/report.hpp>
#include <liftbench/bench/report/slices.hpp>
#include <liftbench/bench/report/traffic.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/can_db/core/enum_index.hpp>
#include <liftbench/can_db/host/frame_map.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// The bus load is given for each window of this length, which is a whole number of periods of most
/// messages.
constexpr Duration load_window = 200ms;
constexpr std::size_t event_block_bytes = std::size_t{64} << 10;

/// What each node ran. A recording's header has this even if its result does not.
Json firmware_json(const recorded::Header& header) {
    constexpr std::array kinds{"unknown", "reference", "library", "image", "program"};
    Json nodes = Json::array();
    for (const recorded::Node& node : header.nodes) {
        if (node.simulated()) continue;
        nodes.push_back({{"node", printable(node.name)},
                         {"kind", kinds.at(index_of(node.firmware))},
                         {"file", printable(node.file)}});
    }
    return nodes;
}

/// Sorts a recording's entries into the elements that bench/web/recording.js reads.
class ReportWriter {
public:
    ReportWriter(const recorded::Header& header, const ReportSink& sink)
        : header_{header}, sink_{sink}, slices_{sink} {
        while (buses_.size() < header.buses.size())
            buses_.push_back({ErrorTime{header.rates(buses_.size()).nominal}});
    }

    void add(const recorded::Entry& entry) {
        now_ = entry.time;
        if (now_ - window_from_ > load_window) close_window();
        if (slices_.full()) begin_slice();
        if (const auto* sent = std::get_if<recorded::SentFrame>(&entry.what))
            return take(entry, *sent);
        std::visit([&](const auto& what) { this->take(entry, what); }, entry.what);
    }

    Time finish(RecordingReader::Ending ending, std::string_view result) {
        constexpr std::array endings{"whole", "cut short", "damaged"};
        // A run without the lift may be shorter than one window.
        if (!header_.has_plant && now_ > window_from_ &&
            (window_from_ == Time{0} || now_ - window_from_ >= load_window / 2))
            put_loads(window_from_, now_ - window_from_);
        slices_.finish(now_);
        sink_(packed_element("events", events_));
        if (result.empty()) result = end_.result_json;
        Json summary{{"header", header_json(header_)},
                     {"end", json_seconds(now_)},
                     {"ending", endings.at(index_of(ending))},
                     {"result", parse_json_or_null(result)},
                     {"omitted", omitted_},
                     {"plantEventsWhole", plant_events_whole_},
                     {"firmware", firmware_json(header_)}};
        header_.plant->records().describe_drawing(
            summary[header_.has_plant ? "building" : "userPlant"]);
        traffic_.describe(end_.latencies, now_, summary);
        sink_(json_element("summary", summary.dump()));
        return now_;
    }

private:
    struct Window {
        Duration busy{0};
        Duration dropped{0};
        Duration errors{0};
    };

    struct BusLoad {
        ErrorTime error_time;
        Window window;
    };

    void take(const recorded::Entry& /*entry*/, const recorded::SentFrame& sent) {
        ReportTraffic::Id& seen = traffic_.count(now_, sent);
        BusLoad& bus = buses_[sent.frame.bus];
        bus.error_time.frame_ended(now_, seen.time_on_bus);
        bus.window.busy += seen.time_on_bus;
        if (!sent.delivered) bus.window.dropped += seen.time_on_bus;
        const bool changed = !seen.delivered || !is_same_frame(*seen.delivered, sent.frame);
        ReportSlices::Slice& slice = slices_.current();
        slice.frames.add(
            now_, seen.slot, sent.frame, sent.sender,
            (sent.delivered ? 0U : ReportRows::dropped) | (changed ? ReportRows::changed : 0U));
        if (!changed || !sent.delivered) return;
        seen.delivered = sent.frame;
        const MessageInfo* message = header_.messages->find(sent.frame.bus_id());
        if (message == nullptr) return;
        slice.changes.add(now_, seen.slot, sent.frame, 0, 0);
        if (message->is_carrier() && !sent.rejected && sent.frame.length == message->length)
            take_carried(*message, sent.frame);
    }

    void take_carried(const MessageInfo& carrier, const BusFrame& frame) {
        for (const std::size_t row : carrier.carried) {
            const MessageInfo& message = header_.messages->all()[row];
            if (message.is_wire()) continue;
            const BusFrame value = BusFrame::from(unpack(message, carrier, frame), off_bus);
            ReportTraffic::Id& seen = traffic_.of(value.bus_id());
            if (std::exchange(seen.delivered, value) != value)
                slices_.current().changes.add(now_, seen.slot, value, 0, 0);
        }
    }

    void take(const recorded::Entry& /*entry*/, const recorded::WireValue& wire) {
        ReportTraffic::Id& seen = traffic_.of(wire.value.id);
        seen.wire = wire.at_rest ? Frame{wire.value.id} : wire.value;
        slices_.current().changes.add(now_, seen.slot, BusFrame::from(*seen.wire), 0,
                                      ReportRows::wire);
    }

    // The page shows what was on the bus, and the step that typed.
    void take(const recorded::Entry& /*entry*/, const recorded::Unaltered& /*sent*/) {}
    void take(const recorded::Entry& /*entry*/, const recorded::Typed& /*typed*/) {}
    void take(const recorded::Entry& /*entry*/, const recorded::PinDriven& /*driven*/) {}

    void take(const recorded::Entry& entry, const recorded::PinChanged& changed) {
        slices_.current().samples += pin_lines_[changed.pin.place()] = text_.line(entry);
    }

    void take(const recorded::Entry& entry, const PlantEvent& event) {
        std::optional<std::string> line = header_.plant->records().sample_line(now_, event);
        if (!line) return add_event(entry);
        slices_.current().samples += *line;
        plant_lines_[header_.plant->records().series_of(event)] = std::move(*line);
    }

    void take(const recorded::Entry& entry, const BusError& error) {
        slices_.current().samples += text_.line(entry);
        if (error.cause == BusError::Cause::unacknowledged) return;  // its sender is off the bus
        BusLoad& bus = buses_[error.bus];
        const Duration lost = bus.error_time.error_seen(now_, error.socketcan_frame().classic());
        bus.window.busy += lost;
        bus.window.errors += lost;
    }

    void take(const recorded::Entry& entry, const recorded::Output& /*output*/) {
        slices_.current().samples += text_.line(entry);
    }

    void take(const recorded::Entry& entry, const Violation& violation) {
        if (violation.severity == Severity::error) slices_.mark_trouble();
        add_event(entry);
    }

    void take(const recorded::Entry& /*entry*/, const recorded::End& end) { end_ = end; }

    template <typename Other>
    void take(const recorded::Entry& entry, const Other& /*other*/) {
        add_event(entry);
    }

    /// Each kind has a byte budget of its own, so that a flood of one does not crowd out the
    /// others.
    void add_event(const recorded::Entry& entry) {
        const std::string line = text_.line(entry);
        std::size_t& spent = event_bytes_[entry.what.index()];
        spent += line.size();
        if (spent > report_limit / 6) {
            ++omitted_;
            if (std::holds_alternative<PlantEvent>(entry.what)) plant_events_whole_ = false;
            return;
        }
        events_ += line;
        if (events_.size() < event_block_bytes) return;
        sink_(packed_element("events", events_));
        events_.clear();
    }

    /// A silent bus, for however long, takes one line.
    void close_window() {
        const Time next = (now_ - 1ns) / load_window * load_window;
        put_loads(window_from_, load_window);
        if (next - window_from_ > load_window) put_loads(window_from_ + load_window, load_window);
        window_from_ = next;
    }

    /// Gives the load of each bus since the last call.
    void put_loads(Time from, Duration length) {
        const auto percent = [length](Duration time) {
            return json_rounded(std::min(100.0, 100 * to_seconds(time) / to_seconds(length)), 2);
        };
        for (std::size_t bus = 0; bus < buses_.size(); ++bus) {
            const Window window = std::exchange(buses_[bus].window, {});
            Json line{"load", json_seconds(from), percent(window.busy), percent(window.dropped),
                      percent(window.errors)};
            if (bus > 0) line.push_back(bus);
            slices_.current().samples += json_line(line);
        }
    }

    void begin_slice() {
        slices_.cut(now_);
        ReportRows& changes = slices_.current().changes;
        for (const ReportTraffic::Id& seen : traffic_.ids()) {
            if (seen.delivered && header_.messages->find(seen.delivered->bus_id()) != nullptr)
                changes.add(now_, seen.slot, *seen.delivered, 0, 0);
            if (seen.wire)
                changes.add(now_, seen.slot, BusFrame::from(*seen.wire), 0, ReportRows::wire);
        }
        slices_.current().opening = changes.bytes().size();
        for (const auto& [series, line] : plant_lines_) slices_.current().samples += line;
        for (const auto& [pin, line] : pin_lines_) slices_.current().samples += line;
    }

    const recorded::Header& header_;
    const ReportSink& sink_;
    ReportSlices slices_;
    std::vector<BusLoad> buses_;
    ReportTraffic traffic_{header_};
    RecordingText text_{header_, true};
    Time now_{0};
    Time window_from_{0};
    std::map<std::size_t, std::string> plant_lines_;  // the latest of each series
    std::map<std::size_t, std::string> pin_lines_;    // and of each pin
    std::string events_;
    std::map<std::size_t, std::size_t> event_bytes_;  // by kind
    std::uint64_t omitted_ = 0;
    bool plant_events_whole_ = true;
    recorded::End end_;
};

}  // namespace

Time write_report(RecordingReader& reader, const ReportSink& sink, const ReportOptions& options) {
    if (reader.header().bitrate == 0)
        throw UserError{"the header of this recording is damaged: it has no bit rate"};
    sink(page_beginning(ReportPage::run));
    ReportWriter writer{reader.header(), sink};
    std::size_t count = 0;
    for (auto entries = reader.next_entries(); !entries.empty(); entries = reader.next_entries()) {
        for (const recorded::Entry& entry : entries) {
            writer.add(entry);
            if (++count % 65536 == 0) options.meanwhile();
        }
    }
    return writer.finish(reader.ending(), options.result_json);
}

void write_report(const std::filesystem::path& recording, const std::filesystem::path& report,
                  const PlantType& plant, const ReportOptions& options) {
    std::ifstream input{recording, std::ios::binary};
    RecordingReader reader{input, recording, plant};
    try {
        RecordFile file{report, false};
        const ReportSink sink = [&](std::string_view html) {
            file.append(html);
            if (const int error = file.drain()) {
                throw InputError{{printable(report.string())},
                                 fmt::format("cannot write: {}", std::strerror(error))};
            }
        };
        write_report(reader, sink, options);
    } catch (const UserError&) {
        std::error_code gone;
        if (is_regular_file(symlink_status(report, gone))) remove(report, gone);
        throw;
    }
}

}  // namespace liftbench::bench
