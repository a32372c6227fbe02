#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <random>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* lone_name = "recording.lbr";
constexpr const char* subfolder_name = "recordings";
constexpr const char* report_name = "report.html";
constexpr const char* reports_name = "reports";

/// A user's name for a run, as a short part of a file name that any system takes.
std::string slug(std::string_view name) {
    constexpr std::size_t longest = 60;
    std::string text = printable(name);
    if (lower(text).ends_with(".pass") || lower(text).ends_with(".yaml"))
        text = fs::path{text}.stem();
    std::string safe;
    for (const char c : text) {
        if (safe.size() == longest) break;
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            safe += c;
        } else if (!safe.empty() && safe.back() != '-') {
            safe += '-';
        }
    }
    if (safe.ends_with('-')) safe.pop_back();
    return safe.empty() ? "run" : safe;
}

std::string numbered_name(std::uint64_t number, std::string_view name) {
    return fmt::format("{:04}-{}.lbr", number, slug(name));
}

fs::path report_of(const fs::path& folder, const fs::path& recording) {
    return folder / reports_name / recording.filename().replace_extension(".html");
}

void drain_or_throw(RecordFile& file, const fs::path& path) {
    if (const int error = file.drain()) {
        throw InputError{{printable(path.string())},
                         fmt::format("cannot write: {}", std::strerror(error))};
    }
}

/// A recording under the very name that a run gave it. One that the user has renamed is theirs.
bool left_by_a_run(const fs::path& file) {
    const std::string name = file.filename();
    const std::uint64_t number = std::strtoull(name.c_str(), nullptr, 10);
    const bool numbered = name.starts_with(fmt::format("{:04}-", number)) && name.ends_with(".lbr");
    if ((!numbered && name != lone_name) || !fs::is_regular_file(fs::symlink_status(file)))
        return false;
    std::ifstream input{file, std::ios::binary};
    std::string start(recorded::magic.size(), '\0');
    input.read(start.data(), std::ssize(start));
    start.resize(static_cast<std::size_t>(input.gcount()));
    if (!input.is_open() || !recorded::magic.starts_with(start)) return false;
    try {
        input.seekg(0);
        return !numbered ||
               name == numbered_name(number, RecordingReader{input, name}.header().name);
    } catch (const UserError&) {
        return true;  // a full disk cut it short
    }
}

Descriptor take_folder(const fs::path& folder) {
    Descriptor lock = lock_folder(folder);
    if (fs::is_directory(folder / lanes_name))
        refuse_folder(folder, "it holds a hunt, whose results would be lost");
    std::error_code error;
    fs::remove(folder / shard_name, error);
    if (left_by_a_run(folder / lone_name)) fs::remove(folder / lone_name);
    if (fs::is_regular_file(fs::symlink_status(folder / report_name)))
        fs::remove(folder / report_name);
    bool emptied = false;
    for (const auto& entry : fs::directory_iterator{folder / subfolder_name, error}) {
        if (entry.path().filename() == lone_name || !left_by_a_run(entry)) continue;
        emptied = fs::remove(entry);
        fs::remove(report_of(folder, entry), error);
    }
    if (emptied) rmdir((folder / subfolder_name).c_str());
    if (emptied) rmdir((folder / reports_name).c_str());
    return lock;
}

fs::path cache_folder() {
    const auto absolute = [](const char* variable) {
        const char* value = std::getenv(variable);
        return fs::path{value != nullptr && value[0] == '/' ? value : ""};
    };
    const auto usable = [](const fs::path& folder) {
        std::error_code error;
        fs::create_directories(folder, error);
        return !error && access(folder.c_str(), W_OK) == 0;
    };
    fs::path cache = absolute("XDG_CACHE_HOME");
    if (cache.empty() && !absolute("HOME").empty()) cache = absolute("HOME") / ".cache";
    if (!cache.empty() && usable(cache / "liftbench/recordings"))
        return cache / "liftbench/recordings";

    // Others can write to the temporary folder, so ours in it must really be ours.
    fs::path spare = (absolute("TMPDIR").empty() ? "/tmp" : absolute("TMPDIR")) /
                     fmt::format("liftbench-recordings-{}", geteuid());
    mkdir(spare.c_str(), 0700);
    struct stat status{};
    if (lstat(spare.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
        return spare;
    return {};
}

}  // namespace

void refuse_folder(const fs::path& folder, const std::string& cause) {
    throw InputError{{"--out"},
                     fmt::format("cannot write to {}: {}; choose another folder",
                                 quote(folder.string()), cause)};
}

Descriptor lock_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) refuse_folder(folder, error.message());
    Descriptor lock{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!lock || access(folder.c_str(), W_OK) != 0) refuse_folder(folder, std::strerror(errno));
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        refuse_folder(folder, "another run is writing there");
    return lock;
}

OutFolder::OutFolder(const fs::path& folder)
    : folder_{folder},
      lock_{take_folder(folder)},
      results_{folder / results_name, false},
      junit_{folder / junit_name} {}

bool OutFolder::claims(const fs::path& folder, const fs::path& file) {
    for (const char* name : {results_name, junit_name, shard_name, lone_name, subfolder_name,
                             report_name, reports_name}) {
        if (same_file(file, folder / name)) return true;
    }
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(file, error), error);
    return (real.extension() == ".lbr" && same_file(real.parent_path(), folder / subfolder_name)) ||
           (real.extension() == ".html" && same_file(real.parent_path(), folder / reports_name));
}

std::pair<fs::path, fs::path> OutFolder::files_in(const fs::path& folder,
                                                  const fs::path& recording) {
    if (recording.filename() == lone_name) return {folder / lone_name, folder / report_name};
    return {folder / subfolder_name / recording.filename(), report_of(folder, recording)};
}

fs::path OutFolder::lone_recording() const { return folder_ / lone_name; }

fs::path OutFolder::recording(std::uint64_t number, std::string_view name) const {
    fs::create_directories(folder_ / subfolder_name);
    return folder_ / subfolder_name / numbered_name(number, name);
}

fs::path OutFolder::lone_report() const { return folder_ / report_name; }

fs::path OutFolder::report(std::uint64_t number, std::string_view name) const {
    fs::create_directories(folder_ / reports_name);
    return report_of(folder_, numbered_name(number, name));
}

void OutFolder::add(const Outcome& outcome) {
    results_.append(outcome.json + '\n');
    junit_.add(outcome.junit, outcome.verdict, outcome.took);
    drain_or_throw(results_, folder_ / results_name);
}

void OutFolder::add_to_index(const Outcome& outcome, std::string_view label,
                             const fs::path& report) {
    if (!index_) index_.emplace(lone_report(), false).append(page_beginning(ReportPage::suite));
    std::error_code missing;
    const fs::path link = fs::exists(report, missing) ? reports_name / report.filename() : "";
    index_->append(json_element(
        "run", fmt::format(R"({{"label":{},"link":{},"result":{}}})", json_string(label),
                           json_string(link.string()), outcome.json)));
    drain_or_throw(*index_, lone_report());
}

fs::path kept::new_recording(std::string_view name) {
    std::random_device random;
    const fs::path folder = cache_folder();
    if (folder.empty()) return {};
    return folder / fmt::format("{}-{:08x}{:08x}.lbr", slug(name), random(), random());
}

fs::path kept::settle(const fs::path& recording, std::string_view name, std::string_view identity) {
    const fs::path settled =
        recording.parent_path() /
        fmt::format("{}-{:016x}.lbr", slug(name), std::hash<std::string_view>{}(identity));
    std::error_code error;
    fs::rename(recording, settled, error);
    return error ? recording : settled;
}

void kept::prune(const fs::path& newest, std::size_t most_files, std::uintmax_t most_bytes) {
    // Other runs prune at the same time, so any file may be gone at any moment.
    std::error_code gone;
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
    for (const auto& entry : fs::directory_iterator{newest.parent_path(), gone}) {
        const std::uintmax_t size = entry.file_size(gone);
        if (gone || entry.path().extension() != newest.extension()) continue;
        files.emplace_back(
            entry.path() == newest ? fs::file_time_type::max() : entry.last_write_time(gone), size,
            entry);
    }
    std::ranges::sort(files, std::greater{});
    std::size_t count = 0;
    std::uintmax_t bytes = 0;
    for (const auto& [time, size, path] : files) {
        bytes += size;
        if ((++count > most_files || bytes > most_bytes) && path != newest) fs::remove(path, gone);
    }
}

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code missing;
    const auto real = [&](const fs::path& path) {
        return fs::weakly_canonical(fs::absolute(path, missing), missing);
    };
    return fs::equivalent(a, b, missing) || (!real(a).empty() && real(a) == real(b));
}

}  // namespace liftbench::bench
