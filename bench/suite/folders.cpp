#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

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

fs::path report_of(const fs::path& folder, const fs::path& recording) {
    return folder / reports_name / recording.filename().replace_extension(".html");
}

void drain_or_throw(RecordFile& file, const fs::path& path) {
    if (const int error = file.drain()) {
        throw InputError{{printable(path.string())},
                         fmt::format("cannot write: {}", std::strerror(error))};
    }
}

Descriptor take_folder(const fs::path& folder, bool force) {
    check_reaches_host(folder);
    Descriptor lock = lock_folder(folder);
    if (fs::is_directory(folder / lanes_name))
        refuse_folder(folder, "it holds a hunt, whose results would be lost");
    for (const auto& [name, kind] : {std::pair{results_name, FileKind::results},
                                     {junit_name, FileKind::junit},
                                     {shard_name, FileKind::shard_mark},
                                     {lone_name, FileKind::recording},
                                     {report_name, FileKind::report}})
        check_output(folder / name, kind, {.force = force});
    return lock;
}

Unfinished nothing_yet() {
    return unfinished({.name = "liftbench", .reason = "no run has begun"}, "liftbench",
                      "liftbench");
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

std::string numbered_name(std::uint64_t number, std::string_view name) {
    return fmt::format("{:04}-{}.lbr", number, slug(name));
}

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

OutFolder::OutFolder(const fs::path& folder, bool force)
    : folder_{folder},
      force_{force},
      lock_{take_folder(folder, force)},
      earlier_{folder, force},
      junit_{folder / junit_name, nothing_yet().junit},
      results_{folder / results_name, false},
      index_{folder / report_name} {
    set_unfinished(nothing_yet());
}

bool OutFolder::claims(const fs::path& folder, const fs::path& file) {
    for (const char* name : {results_name, junit_name, shard_name, lone_name, recordings_name,
                             report_name, reports_name}) {
        if (same_file(file, folder / name)) return true;
    }
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(file, error), error);
    return (real.extension() == ".lbr" &&
            same_file(real.parent_path(), folder / recordings_name)) ||
           (real.extension() == ".html" && same_file(real.parent_path(), folder / reports_name));
}

std::pair<fs::path, fs::path> OutFolder::files_in(const fs::path& folder,
                                                  const fs::path& recording) {
    if (recording.filename() == lone_name) return {folder / lone_name, folder / report_name};
    return {folder / recordings_name / recording.filename(), report_of(folder, recording)};
}

fs::path OutFolder::lone_recording() const { return folder_ / lone_name; }

fs::path OutFolder::recording(std::uint64_t number, std::string_view name) const {
    return checked(folder_ / recordings_name / numbered_name(number, name), FileKind::recording);
}

fs::path OutFolder::lone_report() const { return folder_ / report_name; }

fs::path OutFolder::report(std::uint64_t number, std::string_view name) const {
    return checked(report_of(folder_, numbered_name(number, name)), FileKind::report);
}

fs::path OutFolder::checked(fs::path file, FileKind kind) const {
    check_output(file, kind, {.force = force_});
    fs::create_directories(file.parent_path());
    return file;
}

void OutFolder::set_unfinished(const Unfinished& rest) {
    junit_.set_unfinished(rest.junit);
    try {
        write_index("", rest);
    } catch (const UserError&) {
        return;  // a full disk is reported with the first run, whose verdict is still wanted
    }
}

void OutFolder::add(const Outcome& outcome, const Unfinished& rest) {
    results_.append(outcome.json + '\n');
    // JUnit must not show a pass that the results lack, but a failure is always worth having.
    if (outcome.verdict == Verdict::pass) drain_or_throw(results_, folder_ / results_name);
    junit_.add(outcome.junit, outcome.verdict, outcome.took, rest.junit);
    drain_or_throw(results_, folder_ / results_name);
}

void OutFolder::add_to_index(const Outcome& outcome, std::string_view label, const fs::path& report,
                             const Unfinished& rest) {
    std::error_code missing;
    const bool linked = report != lone_report() && fs::exists(report, missing);
    write_index(index_element(label, linked ? reports_name / report.filename() : "", outcome.json),
                rest);
}

void OutFolder::write_index(const std::string& runs, const Unfinished& rest) {
    index_.append(index_begun_ ? runs : page_beginning(ReportPage::suite) + runs, rest.index);
    index_begun_ = true;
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

}  // namespace liftbench::bench
