#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <scenario.pb.h>
#include <yaml-cpp/yaml.h>

#include <liftbench/bench/config/matrix.hpp>
#include <liftbench/bench/live/saved_scenario.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::live {
namespace {

namespace fs = std::filesystem;
using Keys = std::map<std::string, YAML::Node>;

/// Only what YAML cannot take for anything but text goes without quotes.
void emit_text(YAML::Emitter& out, const std::string& text) {
    const bool plain = std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view{" _-./=+%"}.find(static_cast<char>(c)) != std::string_view::npos;
    });
    out << (plain || text == "<<" ? YAML::Auto : YAML::DoubleQuoted) << text;
}

// The file has been read by its schema, which bounds the depth.
// NOLINTBEGIN(misc-no-recursion)

/// Emits a node with its aliases written out, since their anchors may be among the keys that are
/// replaced.
void emit_node(YAML::Emitter& out, const YAML::Node& node) {
    if (node.IsScalar()) return emit_text(out, node.Scalar());
    if (node.IsNull()) return void(out << YAML::Null);
    out << (node.IsMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (const auto& entry : node) {
        if (node.IsMap()) emit_text(out, entry.first.Scalar());
        emit_node(out, node.IsMap() ? entry.second : static_cast<const YAML::Node&>(entry));
    }
    out << (node.IsMap() ? YAML::EndMap : YAML::EndSeq);
}

/// The entries of a mapping, with keys in lower case, including those of a merged mapping.
Keys entries_of(const YAML::Node& mapping) {
    Keys keys;
    if (!mapping.IsMap()) return keys;
    for (const auto& entry : mapping) keys.emplace(lower(trim(entry.first.Scalar())), entry.second);
    if (auto merged = keys.extract("<<")) keys.merge(entries_of(merged.mapped()));
    return keys;
}

/// Copies the values of a scenario file for a file that has no matrix and lies in another folder.
class Relocator {
public:
    explicit Relocator(const RunSpec& spec, fs::path folder)
        : has_matrix_{!spec.matrix.empty()}, folder_{std::move(folder)} {
        for (const std::string& word : spec.matrix)
            combination_.add(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    }

    /// `is_step` says that the node is a step, or a list of them.
    YAML::Node copy(const YAML::Node& node, bool is_step) {
        if (node.IsScalar())
            return YAML::Node{has_matrix_ ? combination_.fill_in(node.Scalar(), {})
                                          : node.Scalar()};
        YAML::Node result{node.Type()};
        for (const auto& entry : node) {
            if (node.IsSequence()) {
                result.push_back(copy(entry, is_step));
                continue;
            }
            const std::string key = lower(trim(entry.first.Scalar()));
            const YAML::Node value = copy(entry.second, is_step && key == "<<");
            result.force_insert(entry.first.Scalar(),
                                is_step && key == "play" ? located_log(value.Scalar()) : value);
        }
        return result;
    }

private:
    YAML::Node located_log(std::string name) const {
        std::ranges::replace(name, '\\', '/');
        return YAML::Node{(folder_ / trim(name)).lexically_normal().string()};
    }

    bool has_matrix_;
    fs::path folder_;
    Combination combination_;
};
// NOLINTEND(misc-no-recursion)

/// The keys of the run's scenario file, if it has one.
Keys keys_of_file(const RunSpec& spec, const fs::path& file, const std::string& encoding) {
    Keys keys;
    if (!spec.scenario) return keys;
    Relocator relocator{spec, file.parent_path()};
    const std::string text = read_text(file, encoding_of(file, encoding), std::size_t{1} << 20);
    for (const auto& [key, value] : entries_of(YAML::Load(text))) {
        if (key == "matrix" || (key == "name" && !spec.matrix.empty())) continue;
        keys.emplace(key, key == "description"
                              ? value
                              : relocator.copy(value, key == "steps" || key == "actions"));
    }
    if (!spec.matrix.empty()) keys.emplace("name", YAML::Node{spec.name});
    return keys;
}

std::string one_line(const YAML::Node& node, bool ascii) {
    YAML::Emitter out;
    if (ascii) out.SetOutputCharset(YAML::EscapeNonAscii);
    out.SetMapFormat(YAML::Flow);
    out.SetSeqFormat(YAML::Flow);
    emit_node(out, node);
    return out.c_str();
}

/// A shipped name unchanged, or a path made absolute.
std::string located(const DataKind& kind, std::string name, const fs::path& folder) {
    if (std::ranges::count(shipped_names(kind), lower(name)) > 0) return name;
    if (!folder.empty()) std::ranges::replace(name, '\\', '/');
    return fs::weakly_canonical(fs::absolute(folder / name));
}

}  // namespace

std::string exact_time(Time time) {
    std::string text = fmt::format("{}.{:09}", time / 1s, (time % 1s).count());
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text + "s";
}

std::vector<std::string> options_outside_file(const Options& options) {
    std::vector<std::string> words;
    for (const std::string& file : options.dbc)
        words.insert(words.end(), {"--dbc", fs::weakly_canonical(fs::absolute(file))});
    if (options.data_bitrate) words.insert(words.end(), {"--data-bitrate", *options.data_bitrate});
    if (options.encoding != Options{}.encoding)
        words.insert(words.end(), {"--encoding", options.encoding});
    for (const std::string& port : options.ports) words.insert(words.end(), {"--port", port});
    if (options.realtime) words.emplace_back("--realtime");
    return words;
}

SavedScenario::SavedScenario(const RunSpec& spec, const Options& options, const PlantView& view)
    : ascii_{options.encoding != Options{}.encoding} {
    if (const std::vector<std::string> words = options_outside_file(options); !words.empty())
        head_ = fmt::format("# Run it with: {}\n", printable(shell_line(words)));
    const fs::path file = spec.files.empty() ? fs::path{} : fs::absolute(spec.files.front());
    Keys own = keys_of_file(spec, file, options.encoding);
    const auto put = [&](const std::string& key, const YAML::Node& value) {
        if (!value.IsSequence() || value.size() == 0) {
            head_ += fmt::format("{}: {}\n", key, one_line(value, ascii_));
            return;
        }
        head_ += key + ":\n";
        for (const YAML::Node& item : value)
            head_ += fmt::format("  - {}\n", one_line(item, ascii_));
    };
    const auto copy = [&](std::initializer_list<const char*> keys) {
        for (const char* key : keys) {
            if (own.contains(key)) put(key, own[key]);
        }
    };
    const auto place = [&](const std::string& key, const DataKind& kind,
                           const std::optional<std::string>& option) {
        if (option) return put(key, YAML::Node{located(kind, *option, {})});
        if (own.contains(key))
            put(key, YAML::Node{located(kind, own[key].Scalar(), file.parent_path())});
    };

    copy({"version", "name", "description", "about", "tags", "requirements"});
    place("building", spec.plant->type().settings_files(), options.building);
    if (options.dbc.empty()) place("bench", bench_files, options.bench);
    head_ += fmt::format("seed: {}\n", spec.seed);
    if (spec.bench.buses.size() == 1) head_ += fmt::format("bitrate: {}\n", spec.bitrate);
    if (options.drop || own.contains("drop"))
        head_ += fmt::format("drop: {}%\n", spec.drop_percent);
    if (const std::optional<PlantView::SavedWork> work = view.saved_work(spec)) {
        own.erase(work->key);
        if (work->lines.empty()) put(work->key, YAML::Node{work->file});
        if (!work->lines.empty())
            head_ += fmt::format("{}:\n  - {}\n", work->key, fmt::join(work->lines, "\n  - "));
    }
    for (const auto& [key, value] : own) {
        const bool is_the_plants = schema::Scenario::descriptor()->FindFieldByName(key) == nullptr;
        if (is_the_plants) put(key, value);
    }
    copy({"monitors", "faults", "steps", "always", "rules"});
    for (const YAML::Node& action : own["actions"]) {
        if (action.IsNull()) continue;
        const double seconds = parse_quantity(entries_of(action)["time"].Scalar(), "s", {});
        actions_.push_back({from_seconds(seconds), one_line(action, ascii_)});
    }
}

std::string SavedScenario::text(const std::vector<Action>& actions, Duration duration) const {
    std::vector<Line> lines = actions_;
    for (const auto& [time, keys] : actions) {
        YAML::Node action{YAML::NodeType::Map};
        action.force_insert("time", exact_time(time));
        for (const auto& [key, value] : keys ? *keys : KeyValues{}) action.force_insert(key, value);
        lines.push_back({time, one_line(action, ascii_)});
    }
    // In one instant the file's actions came before the user's.
    std::ranges::stable_sort(lines, {}, &Line::time);

    std::string text = "# Saved from the live view.\n" + head_;
    if (duration != never) text += fmt::format("duration: {}\n", exact_time(duration));
    if (!lines.empty()) text += "actions:\n";
    for (const Line& action : lines) text += fmt::format("  - {}\n", action.text);
    return text;
}

}  // namespace liftbench::bench::live
