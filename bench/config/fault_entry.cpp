#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fault.pb.h>
#include <fmt/format.h>

#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/config/targets.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr Duration longest_delay = 60s;

struct FaultForm {
    std::string_view key;
    Fault::Kind kind;
    std::array<std::string_view, 3> settings;
};

constexpr std::array<FaultForm, 10> fault_forms{{
    {"drop", Fault::Kind::drop, {"percent", "burst"}},
    {"delay", Fault::Kind::delay, {"by"}},
    {"stick", Fault::Kind::stick, {"at"}},
    {"power_off", Fault::Kind::power_off, {}},
    {"reset", Fault::Kind::reset, {}},
    {"bus_errors", Fault::Kind::bus_errors, {"percent"}},
    {"babble", Fault::Kind::babble, {"percent", "id", "every"}},
    {"clock_drift", Fault::Kind::clock_drift, {"by"}},
    {"late", Fault::Kind::late, {"by"}},
    {"fail", Fault::Kind::fail, {}},
}};

constexpr std::array<std::string_view, 4> timing_keys{"from", "for", "availability", "mttr"};

template <typename T>
void add_once(std::vector<T>& list, const T& item) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
}

class FaultReader {
public:
    FaultReader(const schema::Fault& entry, const FieldLines& lines, const std::string& path,
                const RunSpec& spec)
        : entry_{entry}, lines_{lines}, path_{path}, spec_{spec}, messages_{*spec.messages} {}

    Fault read() {
        const FaultForm& form = find_form();
        fault_.kind = form.kind;
        fault_.where = where(form.key);
        read_targets(form.key);
        if (entry_.has_percent()) fault_.percent = entry_.percent();
        fault_.burst = entry_.burst();
        if (form.kind == Fault::Kind::delay || form.kind == Fault::Kind::late) read_delay(form.key);
        if (form.kind == Fault::Kind::stick && entry_.has_at()) read_values();
        if (form.kind == Fault::Kind::babble) read_babble();
        if (form.kind == Fault::Kind::clock_drift) read_drift();
        read_timing();
        return fault_;
    }

private:
    std::string path_of(std::string_view key) const {
        return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
    }
    Location where(std::string_view key) const { return lines_.of(path_of(key)); }

    [[noreturn]] void reject(std::string_view key, const std::string& cause) const {
        throw InputError{where(key), cause};
    }

    /// Whether the entry gives this field. A key with an empty list counts as given.
    bool has(const google::protobuf::FieldDescriptor& field) const {
        const auto& reflection = *schema::Fault::GetReflection();
        if (!field.is_repeated()) return reflection.HasField(entry_, &field);
        return reflection.FieldSize(entry_, &field) > 0 || lines_.has(path_of(field.name()));
    }

    const FaultForm& find_form() const {
        const FaultForm* found = nullptr;
        std::vector<std::string> settings;
        const auto& type = *schema::Fault::GetDescriptor();
        for (int i = 0; i < type.field_count(); ++i) {
            if (!has(*type.field(i))) continue;
            const std::string& key = type.field(i)->name();
            const auto* form = std::ranges::find(fault_forms, key, &FaultForm::key);
            if (form == fault_forms.end()) {
                settings.push_back(key);
            } else if (found == nullptr) {
                found = form;
            } else {
                reject(key, fmt::format("this entry has both {} and {}; start each fault with its "
                                        "own \"-\"",
                                        found->key, key));
            }
        }
        if (found == nullptr) {
            std::vector<std::string_view> keys(fault_forms.size());
            std::ranges::transform(fault_forms, keys.begin(), &FaultForm::key);
            reject("",
                   fmt::format("this entry has no fault; give one of: {}", fmt::join(keys, ", ")));
        }
        std::vector<std::string_view> allowed{found->settings.begin(), found->settings.end()};
        std::erase(allowed, "");
        allowed.insert(allowed.end(), timing_keys.begin(), timing_keys.end());
        for (const std::string& key : settings) {
            if (std::ranges::count(allowed, key) > 0) continue;
            reject(key, fmt::format("{} has no setting {}; it takes: {}", found->key, quote(key),
                                    fmt::join(allowed, ", ")));
        }
        return *found;
    }

    void read_targets(std::string_view key) {
        if (key == "fail") return read_failure();
        const auto& reflection = *schema::Fault::GetReflection();
        const auto* field = schema::Fault::GetDescriptor()->FindFieldByName(std::string{key});
        std::vector<std::string> names;
        for (int i = 0; i < reflection.FieldSize(entry_, field); ++i) {
            names.emplace_back(trim(plain_spaces(reflection.GetRepeatedString(entry_, field, i))));
            add_target(names.back(), where(fmt::format("{}.{}", key, i)));
        }
        if (names.empty())
            reject(key, fmt::format("{} names nothing; give a name, or \"*\" for all", key));
        fault_.text = printable(fmt::format("{} {}", key, fmt::join(names, ", ")));
    }

    void add_target(const std::string& name, const Location& at) {
        if (fault_.kind == Fault::Kind::stick) {
            for (const FrameId id : find_parts(messages_, name, at)) add_once(fault_.ids, id);
        } else if (fault_.kind == Fault::Kind::drop || fault_.kind == Fault::Kind::delay) {
            for (const Frame& frame : find_frames(messages_, name, at))
                add_once(fault_.ids, frame.id);
            fault_.every_id = fault_.every_id || name == "*";
        } else {
            for (const std::size_t node : find_nodes(spec_.bench, name, at))
                add_once(fault_.nodes, node);
        }
    }

    void read_failure() {
        fault_.text = "fail " + lower(trim(entry_.fail()));
        fault_.part = spec_.plant->syntax().find_failing_part(entry_.fail(), where("fail"));
    }

    void read_delay(std::string_view key) {
        if (!entry_.has_by())
            reject(key, fmt::format("{} needs a time, such as \"by: 30ms\"", key));
        const double seconds = parse_quantity(entry_.by(), "s", where("by"));
        if (seconds < 1e-9 || seconds > to_seconds(longest_delay)) {
            reject("by", fmt::format("by is {}, but a delay must be above 0 and at most {}",
                                     quote(entry_.by()), format_duration(longest_delay)));
        }
        fault_.delay = from_seconds(seconds);
    }

    void read_values() {
        if (trim(entry_.at()).empty())
            reject("at", "at is empty; give a value, or leave it out for the present one");
        for (const FrameId id : fault_.ids) {
            fault_.values.push_back(parse_value(*messages_.find(id), entry_.at(), where("at")));
        }
    }

    void read_babble() {
        const std::string id{entry_.has_id() ? trim(entry_.id()) : "0x000"};
        const std::vector<Frame> frames = find_frames(messages_, id, where("id"));
        if (frames.size() > 1)
            reject("id", fmt::format("{} fits {} messages; name one", quote(id), frames.size()));
        if (entry_.has_every() && entry_.has_percent())
            reject("every", "every and percent both set the rate; remove one");
        if (fault_.percent < 0.001) reject("percent", "babble needs at least 0.001% of the bus");
        fault_.babble = frames.front();
        const Duration on_wire = bit_times(frame_bits(fault_.babble), spec_.bitrate);
        const double every =
            entry_.has_every() ? entry_.every() : to_seconds(on_wire) * 100 / fault_.percent;
        fault_.every = std::max(from_seconds(every), on_wire);
    }

    void read_drift() {
        if (!entry_.has_by())
            reject("clock_drift",
                   "clock_drift needs a share, such as \"by: 2%\" or \"by: -500ppm\"");
        const std::string text = lower(trim(plain_spaces(entry_.by())));
        if (!text.ends_with("ppm") && !text.ends_with('%')) {
            reject("by",
                   fmt::format("{} is not a drift; write it in % or ppm, such as 2% or -500ppm",
                               quote(entry_.by())));
        }
        const double ppm = std::round(parse_quantity(text, "ppm", where("by")));
        if (ppm == 0 || std::abs(ppm) > Fault::most_drift_ppm) {
            reject("by", fmt::format("by is {}, but a drift must be from 1ppm to {}%, either way",
                                     quote(entry_.by()), Fault::most_drift_ppm / 10'000));
        }
        fault_.drift_ppm = static_cast<std::int32_t>(ppm);
    }

    void read_timing() {
        if (entry_.has_mttr() && !entry_.has_availability())
            reject("mttr", "mttr needs an availability too, such as \"availability: 95%\"");
        if (entry_.has_availability()) {
            if (!(entry_.availability() > 0 && entry_.availability() <= 100))
                reject("availability", "availability must be above 0% and at most 100%");
            if (!entry_.has_mttr()) {
                reject("availability",
                       "availability needs a mean time to repair too, such as \"mttr: 20s\"");
            }
            fault_.availability = entry_.availability() / 100;
            fault_.mttr = from_seconds(entry_.mttr());
        }
        const bool may_pulse = fault_.kind == Fault::Kind::reset && !fault_.comes_and_goes();
        fault_.from = from_seconds(entry_.from());
        if (entry_.has_for_() || may_pulse) fault_.length = from_seconds(entry_.for_());
        if (fault_.length == Duration{0} && !may_pulse)
            reject("for", "a fault of no length does nothing; give a time, or leave \"for\" out");
    }

    const schema::Fault& entry_;
    const FieldLines& lines_;
    const std::string& path_;
    const RunSpec& spec_;
    const MessageSet& messages_;
    Fault fault_;
};

}  // namespace

Fault read_fault(const schema::Fault& entry, const FieldLines& lines, const std::string& path,
                 const RunSpec& spec) {
    return FaultReader{entry, lines, path, spec}.read();
}

}  // namespace liftbench::bench
