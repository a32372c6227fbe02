#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <result.pb.h>

#include <liftbench/bench/config/proto_json.hpp>
#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/results/result_text.hpp>
#include <liftbench/bench/suite/earlier_outputs.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* aside_name = ".liftbench-earlier";

/// A link is the user's own arrangement, and stays.
bool is_plain(const fs::path& file, FileKind kind) {
    std::error_code missing;
    if (!fs::is_regular_file(fs::symlink_status(file, missing))) return false;
    const FileKind found = kind_of_file(file);
    return found == kind || found == FileKind::nothing;
}

/// A suite's recording under the very name that it was given. One that was renamed is the user's.
bool left_by_a_suite(const fs::path& file) {
    const std::string name = file.filename();
    const std::uint64_t number = std::strtoull(name.c_str(), nullptr, 10);
    if (!name.starts_with(fmt::format("{:04}-", number)) || !name.ends_with(".lbr") ||
        !is_plain(file, FileKind::recording))
        return false;
    try {
        std::ifstream input{file, std::ios::binary};
        return name == numbered_name(number, RecordingReader::name_in(input, name));
    } catch (const UserError&) {
        return true;  // a full disk cut it short
    }
}

/// The name of each failed run, by its recording's path within the folder.
std::map<fs::path, std::string> failures_in(const fs::path& folder) {
    std::map<fs::path, std::string> failures;
    if (kind_of_file(folder / results_name) != FileKind::results) return failures;
    std::ifstream lines{folder / results_name};
    for (std::string line; std::getline(lines, line);) {
        schema::Result result;
        try {
            from_json(line, {}, result);
        } catch (const InputError&) {
            continue;  // a kill cut it short
        }
        if (result.verdict() == schema::Result::fail)
            failures[OutFolder::files_in("", result.recording()).first] = result.name();
    }
    return failures;
}

/// Returns the copy's path, or an empty one. A hard link needs no room, so it is tried first.
fs::path copy_to_cache(const fs::path& recording, const std::string& name) {
    fs::path copy = kept::new_recording(name);
    if (copy.empty()) return {};
    std::error_code error;
    const bool linked =
        is_plain(recording, FileKind::recording) && link(recording.c_str(), copy.c_str()) == 0;
    if (!linked && !fs::copy_file(recording, copy, error)) {
        fs::remove(copy, error);
        return {};
    }
    fs::last_write_time(copy, fs::file_time_type::clock::now(), error);  // the oldest are pruned
    return copy;
}

void keep_failures(const fs::path& folder, const std::map<fs::path, std::string>& failures,
                   bool force) {
    // The cache is pruned first, so that none of these recordings is pruned to make way for
    // another.
    if (!failures.empty()) kept::prune(kept::new_recording(""));
    for (const auto& [file, name] : failures) {
        const fs::path recording = folder / file;
        if (kind_of_file(recording) != FileKind::recording) continue;
        const fs::path copy = copy_to_cache(recording, name);
        if (!copy.empty()) {
            fmt::print(stderr, "{}: this recording of an earlier failure is now kept as {}\n",
                       printable(recording.string()), printable(copy.string()));
        } else if (!force) {
            throw InputError{{printable(recording.string())},
                             "this recording of a failure cannot be moved to the cache; move it "
                             "yourself, or give --force to delete it"};
        }
    }
}

fs::file_time_type junit_time(const fs::path& folder) {
    std::error_code missing;
    return fs::last_write_time(folder / junit_name, missing);
}

}  // namespace

EarlierOutputs::EarlierOutputs(const fs::path& folder, bool force) : folder_{folder} {
    const std::map<fs::path, std::string> failures = failures_in(folder);
    keep_failures(folder, failures, force);
    discard();  // discards what a killed command had set aside

    const auto set_aside = [&](const fs::path& file, FileKind kind) {
        if (!is_plain(folder / file, kind)) return;
        fs::create_directories((folder / aside_name / file).parent_path());
        fs::rename(folder / file, folder / aside_name / file);
        to_restore_.push_back(file);
    };
    set_aside(results_name, FileKind::results);
    set_aside(report_name, FileKind::report);
    set_aside(shard_name, FileKind::shard_mark);
    // Restored files would look like this command's pass.
    if (failures.empty()) to_restore_.clear();
    set_aside(lone_name, FileKind::recording);
    std::error_code missing;
    const std::vector<fs::path> recordings{
        fs::directory_iterator{folder / recordings_name, missing}, {}};
    for (const fs::path& file : recordings) {
        if (!left_by_a_suite(file)) continue;
        const auto [recording, report] = OutFolder::files_in("", file);
        set_aside(recording, FileKind::recording);
        set_aside(report, FileKind::report);
        for (const char* emptied : {recordings_name, reports_name})
            rmdir((folder / emptied).c_str());
    }
}

EarlierOutputs::~EarlierOutputs() {
    std::error_code error;
    for (const fs::path& file : to_restore_) {
        fs::create_directories((folder_ / file).parent_path(), error);
        fs::rename(folder_ / aside_name / file, folder_ / file, error);
        if (error) return;
    }
    discard();
}

void EarlierOutputs::discard() {
    std::error_code gone;
    to_restore_.clear();
    fs::remove_all(folder_ / aside_name, gone);
}

StalePass::StalePass(const fs::path& folder) : folder_{folder}, written_{junit_time(folder)} {}

void StalePass::replace(const std::string& refusal) const {
    if (junit_time(folder_) != written_ || !shows_a_pass(folder_ / junit_name)) return;
    try {
        const Descriptor lock = lock_folder(folder_);
        const Result result{.name = "liftbench", .reason = "nothing ran: " + printable(refusal)};
        const Unfinished error = unfinished(result, result.name, result.name);
        const JunitFile junit{folder_ / junit_name, error.junit};
        if (kind_of_file(folder_ / results_name) == FileKind::results)
            replace_file(folder_ / results_name, to_json(result) + '\n');
        if (kind_of_file(folder_ / report_name) == FileKind::report)
            replace_file(folder_ / report_name, page_beginning(ReportPage::suite) + error.index);
    } catch (const UserError& error) {
        fmt::print(stderr, "warning: the earlier results still show a pass: {}\n", error.what());
    }
}

}  // namespace liftbench::bench
