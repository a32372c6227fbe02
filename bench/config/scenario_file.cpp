#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <scenario.pb.h>

#include <liftbench/bench/config/data_files.hpp>
#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/config/scenario_file.hpp>
#include <liftbench/bench/config/scenario_subjects.hpp>
#include <liftbench/bench/config/scenario_values.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/monitors/monitor_names.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/host/text.hpp>
#include <liftbench/plant/people/pass_file.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

constexpr int max_steps = 10'000;
constexpr int max_faults = 1000;
constexpr int max_always = 100;
constexpr std::size_t max_comparisons = 100'000;
constexpr std::size_t max_name_length = 1000;

bool drops_everything_throughout(const Fault& fault) {
    return fault.kind == Fault::Kind::drop && fault.every_id && !fault.burst &&
           fault.from == Duration{0} && fault.length == never && fault.availability == 1;
}

/// Whether the value at `path` has a formula that the building fills in. Other values choose the
/// building or the run, are formulas as a whole, or are free text.
bool has_formula(const std::string& text, const std::string& path) {
    static const std::set<std::string> keys{"about",  "actions",    "always", "duration",
                                            "faults", "passengers", "start",  "steps"};
    return text.find("$(") != std::string::npos && keys.contains(path.substr(0, path.find('.')));
}

class ScenarioReader {
public:
    ScenarioReader(const fs::path& path, const Options& options)
        : path_{path},
          options_{options},
          lines_{load_without_formulas()},
          spec_{resolve(with_own_options())},
          messages_{spec_.building.layout, spec_.bench.identities(), spec_.bench.periods} {}

    RunSpec read(const std::string& name, Purpose purpose) {
        if (file_.name().size() > max_name_length)
            reject("name", fmt::format("a name may have {} bytes", max_name_length));
        spec_.name = trim(file_.name()).empty() ? name : file_.name();
        spec_.files.push_back(path_);
        const ScenarioValues values{file_, lines_, spec_.building};
        scenario_.lack = values.lack();
        if (!scenario_.lack) {
            if (has_formulas_) load_with(values);
            read_contents(values, purpose);
        }
        read_about();
        spec_.scenario = std::make_shared<const Scenario>(std::move(scenario_));
        return std::move(spec_);
    }

private:
    FieldLines load(const Rewrite& rewrite) {
        file_.Clear();
        return load_yaml(path_, encoding_of(path_, options_.encoding), file_, rewrite);
    }

    /// The file names its building, so it is first read without what depends on that.
    FieldLines load_without_formulas() {
        return load([&](const std::string& text, const std::string& path, const Location&) {
            const bool waits = has_formula(text, path);
            has_formulas_ = has_formulas_ || waits;
            return waits ? std::nullopt : std::optional{text};
        });
    }

    void load_with(const ScenarioValues& values) {
        lines_ = load([&](const std::string& text, const std::string& path, const Location& where) {
            return std::optional{has_formula(text, path) ? values.fill_in(text, where) : text};
        });
        if (file_.has_duration() && !options_.duration)
            spec_.duration = from_seconds(file_.duration());
    }

    void read_contents(const ScenarioValues& values, Purpose purpose) {
        read_start();
        read_passengers();
        read_monitors();
        read_each("faults", file_.faults(), max_faults, [&](const auto& entry, const auto& path) {
            scenario_.faults.push_back(read_fault(entry, lines_, path, spec_));
        });
        if (options_.drop || file_.has_drop())
            std::erase_if(scenario_.faults, drops_everything_throughout);
        read_each("always", file_.always(), max_always, [&](const auto& text, const auto& path) {
            count(scenario_.always.emplace_back(text, messages_, spec_.building.layout.floors,
                                                lines_.of(path)));
        });
        read_each("steps", file_.steps(), max_steps, [&](const auto& entry, const auto& path) {
            if (entry.has_if_() && !values.holds(entry.if_(), lines_.of(path + ".if"))) return;
            add_step(read_step(entry.step(), lines_, path, spec_, messages_));
        });
        read_each("actions", file_.actions(), max_steps,
                  [&](const auto& entry, const auto& path) { add_action(entry, path); });
        std::ranges::stable_sort(scenario_.actions, {}, &TimedStep::time);
        const EffectNames effect_names{scenario_};
        for (const Step* each : scenario_.all_steps()) effect_names.check(*each);
        scenario_.require_within(spec_.duration);
        if (purpose == Purpose::alone) require_a_check();
    }

    [[noreturn]] void reject(const std::string& key, const std::string& cause) const {
        throw InputError{lines_.of(key), cause};
    }

    /// A shipped name, or a path that counts from the scenario's folder.
    std::string locate(const DataKind& kind, const std::string& key, std::string name) const {
        std::ranges::replace(name, '\\', '/');
        const fs::path beside = path_.parent_path() / name;
        const bool shipped = std::ranges::count(shipped_names(kind), lower(name)) > 0;
        std::error_code error;
        if (shipped) return name;
        if (fs::is_regular_file(beside, error)) return beside;
        const fs::path beside_target = fs::canonical(path_, error).parent_path() / name;
        if (fs::is_regular_file(beside_target, error)) return beside_target;  // this file is a link
        reject(key,
               name.find_first_of("./") != std::string::npos
                   ? fmt::format("there is no file {}; the path counts from this file's folder",
                                 quote(name))
                   : fmt::format("{} is neither a file nor the name of a {}; {}", quote(name),
                                 kind.noun, suggest(name, shipped_names(kind))));
    }

    Options with_own_options() const {
        Options all = options_;
        const auto offer = [](std::optional<std::string>& option, bool given, const auto& value) {
            if (!option && given) option = fmt::format("{}", value);
        };
        if (!all.building && file_.has_building())
            all.building = locate(building_files, "building", file_.building());
        if (!all.bench && file_.has_bench())
            all.bench = locate(bench_files, "bench", file_.bench());
        offer(all.seed, file_.has_seed(), file_.seed());
        offer(all.drop, file_.has_drop(), file_.drop());
        offer(all.bitrate, file_.has_bitrate(), std::llround(file_.bitrate()));
        offer(all.duration, file_.has_duration(), fmt::format("{}s", file_.duration()));
        return all;
    }

    template <typename List, typename Read>
    void read_each(const std::string& key, const List& list, int most, const Read& read_one) {
        if (list.size() > most) reject(key, fmt::format("{} may have {} entries", key, most));
        for (int i = 0; i < list.size(); ++i) read_one(list[i], fmt::format("{}.{}", key, i));
    }

    void read_start() {
        const schema::Start& start = file_.start();
        const plant::Building& building = spec_.building;
        if (start.has_floor() && start.has_position())
            reject("start.floor", "give the position or the floor, not both");
        if (start.has_floor()) {
            if (std::cmp_greater(start.floor(), building.layout.floors)) {
                reject("start.floor", fmt::format("building {} has floors 1 to {}",
                                                  quote(building.name), building.layout.floors));
            }
            scenario_.start_position = building.position(Floor{static_cast<int>(start.floor())});
        }
        if (!start.has_position()) return;
        const double reach = building.hoistway.limit_distance + building.hoistway.buffer_distance;
        const double top = building.position(building.layout.top()) + reach;
        if (start.position() < -reach || start.position() > top) {
            reject("start.position",
                   fmt::format("the hoistway of building {} reaches from {:g}m to {:g}m",
                               quote(building.name), -reach, top));
        }
        scenario_.start_position = start.position();
    }

    void read_passengers() {
        const schema::Passengers& people = file_.passengers();
        const bool listed = !people.trips().empty();
        if (std::ranges::count(std::array{people.has_file(), listed, people.has_traffic()}, true) >
            1)
            reject("passengers", "give one of file, trips and traffic");
        if (people.has_traffic()) return read_traffic(people);
        for (const std::string key : {"rate", "count", "from", "for", "seed"}) {
            if (!lines_.has("passengers." + key)) continue;
            reject("passengers." + key,
                   quote(key) + " goes with traffic: up-peak, down-peak, lunch or interfloor");
        }
        if (people.file().find('\n') != std::string::npos) return read_block(people.file());
        if (people.has_file()) {
            const fs::path file = find_data_file(
                passenger_files, locate(passenger_files, "passengers.file", people.file()));
            spec_.files.push_back(file);
            spec_.trips =
                plant::read_pass_file(file, spec_.building, encoding_of(file, options_.encoding));
        }
        if (!listed) return;
        std::vector<plant::PassLine> trips;
        trips.reserve(static_cast<std::size_t>(people.trips_size()));
        for (int i = 0; i < people.trips_size(); ++i)
            trips.push_back({people.trips(i), lines_.of(fmt::format("passengers.trips.{}", i))});
        spec_.trips = plant::read_pass_lines(trips, spec_.building, options_.encoding);
    }

    /// A passenger file's text, pasted under `passengers: |`.
    void read_block(const std::string& text) {
        std::vector<plant::PassLine> trips;
        Location where = lines_.of("passengers.file");
        std::istringstream in{text};
        for (std::string line; std::getline(in, line);) {
            ++where.line;
            trips.push_back({line, where});
        }
        spec_.trips = plant::read_pass_lines(trips, spec_.building, options_.encoding);
    }

    void read_traffic(const schema::Passengers& people) {
        if (!people.has_rate()) reject("passengers", "traffic needs a rate, such as rate: 4/min");
        if (!people.has_count() && !people.has_for_())
            reject("passengers", "traffic needs an end, such as count: 20 or for: 10min");
        const double minutes =
            people.has_for_() ? people.for_() / 60 : people.count() / people.rate();
        if (!people.has_count() && people.rate() * minutes > 0.95 * plant::max_passengers) {
            reject("passengers", fmt::format("this traffic can pass the limit of {} passengers",
                                             plant::max_passengers));
        }
        if (people.from() + 60 * minutes > to_seconds(longest_run))
            reject("passengers", "this traffic lasts longer than the limit of 30 days");
        plant::Traffic& traffic = scenario_.traffic.emplace();
        traffic.pattern = static_cast<plant::Traffic::Pattern>(people.traffic());  // same order
        traffic.per_minute = people.rate();
        traffic.first = from_seconds(people.from());
        if (people.has_for_()) traffic.lasts = from_seconds(people.for_());
        if (people.has_count()) traffic.count = people.count();
        if (people.has_seed()) traffic.seed = people.seed();
    }

    void read_monitors() {
        for (int i = 0; i < file_.monitors_size(); ++i) {
            const Location where = lines_.of(fmt::format("monitors.{}", i));
            const std::string name = find_monitor(file_.monitors(i).name(), where);
            const auto strictness = static_cast<Strictness>(file_.monitors(i).setting());
            if (std::ranges::count(safety_monitors, name) > 0 && strictness != Strictness::fail) {
                throw InputError{where,
                                 fmt::format("{} is part of the safety chain, which is always "
                                             "on; a step can expect_violation of it",
                                             name)};
            }
            scenario_.monitors[name] = strictness;
        }
    }

    void count(const Condition& condition) {
        comparisons_ += condition.comparisons().size();
        if (comparisons_ > max_comparisons) {
            throw InputError{
                condition.where(),
                fmt::format("the file passes the limit of {} comparisons", max_comparisons)};
        }
    }

    void add_step(Step added) {
        if (const auto* expect = std::get_if<step::Expect>(&added.action)) count(expect->condition);
        if (const auto* expect = std::get_if<step::ExpectViolation>(&added.action))
            scenario_.require_on(expect->monitor, added.where);
        longest_ += added.longest();
        if (longest_ > longest_run)
            throw InputError{added.where, "the steps up to here can pass the limit of 30 days"};
        scenario_.steps.push_back(std::move(added));
    }

    void add_action(const schema::Action& entry, const std::string& path) {
        if (!entry.has_time()) reject(path, "an action needs a time, such as \"time: 2.5s\"");
        Step added = entry.has_step() ? read_step(entry.step(), lines_, path, spec_, messages_)
                                      : Step{step::Wait{}, lines_.of(path), "no more actions"};
        if (entry.has_step() && !added.acts())
            reject(path, "an action is a stimulus or a fault; put this under steps");
        scenario_.actions.push_back({from_seconds(entry.time()), std::move(added)});
    }

    bool has_passengers() const {
        return !spec_.trips.empty() || scenario_.traffic.has_value() ||
               std::ranges::any_of(scenario_.all_steps(), [](const Step* each) {
                   return std::holds_alternative<step::Passenger>(each->action);
               });
    }

    void require_a_check() const {
        const auto& steps = scenario_.steps;
        const bool time_passes = steps.empty() ? spec_.duration != never : longest_ > Duration{0};
        if (has_passengers() || time_passes || !scenario_.actions.empty() ||
            std::ranges::any_of(steps, &Step::checks))
            return;
        reject(steps.empty() ? "" : "steps",
               "this scenario can check nothing, since no time passes in it; give it passengers, "
               "or a step that expects or waits");
    }

    void read_about() {
        const std::vector<ControllerId> all = controllers_of(spec_.building.layout);
        std::vector<ControllerId> named;
        for (int i = 0; i < file_.about_size() && !scenario_.lack; ++i) {
            for (const ControllerId controller :
                 find_controllers(all, file_.about(i), lines_.of(fmt::format("about.{}", i))))
                named.push_back(controller);
        }
        spec_.about = subjects_of(scenario_, spec_, has_passengers(), named);
    }

    const fs::path& path_;
    const Options& options_;
    schema::Scenario file_;
    bool has_formulas_ = false;
    FieldLines lines_;
    RunSpec spec_;
    MessageSet messages_;
    Scenario scenario_;
    std::size_t comparisons_ = 0;
    Duration longest_{0};  // that the steps so far can take
};

}  // namespace

RunSpec load_scenario(const fs::path& path, const std::string& name, const Options& options,
                      Purpose purpose) {
    return ScenarioReader{path, options}.read(name, purpose);
}

}  // namespace liftbench::bench
