#include <algorithm>

#include <envelope.pb.h>
#include <fmt/format.h>

#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/hunt/envelope.hpp>
#include <liftbench/bench/hunt/envelope_entry.hpp>
#include <liftbench/bench/monitors/monitor_names.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench::hunt {
namespace {

namespace fs = std::filesystem;
using Kind = EnvelopeEntry::Kind;

constexpr int most_entries = 100;

class EnvelopeReader {
public:
    EnvelopeReader(const fs::path& path, const RunSpec& spec, const std::string& encoding)
        : spec_{spec},
          messages_{spec.building.layout, spec.bench.identities(), spec.bench.periods},
          default_lines_{load_yaml(shipped_file(envelope_files, "default"), "UTF-8", file_)},
          own_lines_{load_yaml(path, encoding_of(path, encoding), file_)} {}

    Envelope read() {
        envelope_.content = file_.SerializeAsString();
        envelope_.guided = file_.search() == schema::Envelope::guided;
        envelope_.length = std::chrono::floor<std::chrono::seconds>(from_seconds(file_.length()));
        envelope_.long_runs =
            std::chrono::floor<std::chrono::seconds>(from_seconds(file_.long_runs()));
        envelope_.start = static_cast<Envelope::Start>(file_.start());  // same order
        envelope_.per_minute = file_.passengers().rate();
        envelope_.crowd = static_cast<int>(file_.passengers().crowd());
        envelope_.failures_at_once = static_cast<int>(file_.failures().at_once());
        envelope_.failures_apart = from_seconds(file_.failures().apart());
        // An emulated hour takes many minutes.
        if (spec_.bench.has(Placement::emulated)) {
            envelope_.length = std::min<Duration>(envelope_.length, 1min);
            envelope_.long_runs = 0s;
        }
        add_people();
        read_entries("stimuli", file_.stimuli());
        read_entries("faults", file_.faults());
        read_monitors();
        require_few("always", file_.always_size());
        for (int i = 0; i < file_.always_size(); ++i) {
            envelope_.always.emplace_back(file_.always(i), messages_, spec_.building.layout.floors,
                                          lines_of("always").of(fmt::format("always.{}", i)));
        }
        require_motion();
        return std::move(envelope_);
    }

private:
    const FieldLines& lines_of(const std::string& key) const {
        return own_lines_.has(key) ? own_lines_ : default_lines_;
    }

    void require_few(const std::string& key, int count) const {
        if (count <= most_entries) return;
        throw InputError{lines_of(key).of(key),
                         fmt::format("{} may have {} entries", key, most_entries)};
    }

    void add_people() {
        EnvelopeEntry people{.key = "passenger", .name = "passenger", .longest = Duration{0}};
        spec_.building.layout.for_each_landing([&](Landing landing) {
            people.parts.push_back(
                {fmt::format("{} {}", landing.floor.number(), name_of(landing.hallway)), landing});
        });
        envelope_.entries = {people, people};
        envelope_.entries[Envelope::rider].kind = Kind::rider;
    }

    void read_entries(const std::string& key, const auto& entries) {
        require_few(key, entries.size());
        for (int i = 0; i < entries.size(); ++i) {
            const std::string path = fmt::format("{}.{}", key, i);
            EnvelopeEntry entry = read_allowance(entries[i], lines_of(key), path, spec_, messages_);
            if (entry.is_fault() != (key == "faults")) {
                throw InputError{lines_of(key).of(path),
                                 fmt::format("{} belongs under {}", entry.key,
                                             entry.is_fault() ? "faults" : "stimuli")};
            }
            if (entry.kind == Kind::slip && !spec_.building.hoistway.levelling) continue;
            if (!entry.parts.empty()) envelope_.entries.push_back(std::move(entry));
        }
    }

    void read_monitors() {
        for (int i = 0; i < file_.monitors_size(); ++i) {
            const Location where = lines_of("monitors").of(fmt::format("monitors.{}", i));
            const std::string name = find_monitor(file_.monitors(i).name(), where);
            const auto strictness = static_cast<Strictness>(file_.monitors(i).setting());
            if (strictness == Strictness::fail) continue;
            if (std::ranges::count(safety_monitors, name) > 0)
                throw InputError{where, name + " is part of the safety chain, which is always on"};
            envelope_.monitors[name] = strictness;
        }
    }

    void require_motion() const {
        if (envelope_.per_minute > 0 ||
            std::ranges::count(envelope_.entries, Kind::press, &EnvelopeEntry::kind) > 0)
            return;
        throw InputError{own_lines_.of("passengers.rate"),
                         "this envelope allows nothing that calls the car; give passengers a rate "
                         "above 0, or add a press to stimuli"};
    }

    const RunSpec& spec_;
    MessageSet messages_;
    schema::Envelope file_;
    FieldLines default_lines_;
    FieldLines own_lines_;
    Envelope envelope_;
};

}  // namespace

Envelope load_envelope(const std::string& name_or_path, const RunSpec& spec,
                       const std::string& encoding) {
    Envelope envelope =
        EnvelopeReader{find_data_file(envelope_files, name_or_path), spec, encoding}.read();
    envelope.name = name_or_path;
    return envelope;
}

}  // namespace liftbench::bench::hunt
