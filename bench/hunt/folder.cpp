#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/config/proto_json.hpp>
#include <liftbench/bench/hunt/folder.hpp>
#include <liftbench/bench/hunt/lane_file.hpp>
#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::hunt {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_result = std::size_t{64} << 20;

Verdict verdict_of(const schema::Hunt& result) {
    if (result.verdict() == schema::Hunt::fail) return Verdict::fail;
    return result.verdict() == schema::Hunt::pass ? Verdict::pass : Verdict::invalid;
}

}  // namespace

Folder::Folder(HuntLocation place, bool resumes)
    : location_{std::move(place)}, lock_{lock_folder(path())} {
    const bool has_lanes = fs::is_directory(path() / lanes_name);
    if (!has_lanes && (has_result() || fs::exists(path() / junit_name)))
        refuse_folder(path(), "it holds other results, which would be lost");
    if (has_result() && !resumes) {
        throw InputError{
            {"--out"},
            quote(path().string()) +
                " holds a hunt already; go on with `hunt --resume`, remove the folder, "
                "or choose another"};
    }
    if (const FileKind junit = kind_of_file(path() / junit_name);
        junit != FileKind::junit && junit != FileKind::nothing)
        refuse_folder(path(), "it holds a junit.xml of another program's, which would be lost");
    fs::create_directory(path() / lanes_name);
    fs::create_directory(path() / "failures");
    if (fs::exists(path() / junit_name) && !shows_a_pass(path() / junit_name)) return;
    const JunitFile until_saved{
        path() / junit_name,
        unfinished({.reason = "the hunt has not ended"}, "search", "hunt").junit};
}

bool Folder::has_result() const { return fs::exists(path() / results_name); }

schema::Hunt Folder::read_result(const fs::path& folder) {
    const Location where{printable((folder / results_name).string())};
    schema::Hunt result;
    from_json(read_text(folder / results_name, "UTF-8", largest_result), where, result);
    if (result.format() > result_format)
        throw InputError{where, "a later version of liftbench wrote this; use that one"};
    const auto in_its_place = [](const schema::Hunt::Failure& failure) {
        return failure.name().find('/') == std::string::npos &&
               failure.file() == file_of(failure.name());
    };
    if (result.lanes() == 0 || !std::ranges::all_of(result.failures(), in_its_place))
        throw InputError{where, "this is not a hunt's result"};
    return result;
}

fs::path Folder::lane_path(std::uint32_t number) const {
    return path() / lanes_name / fmt::format("{:02}.lane", number + 1);
}

Lane Folder::read_lane(std::uint32_t number, const Envelope& envelope) const {
    const fs::path file = lane_path(number);
    if (!has_result() || !fs::exists(file))
        return {.number = number, .coverage = Coverage{envelope}};
    std::ostringstream bytes;
    bytes << std::ifstream{file, std::ios::binary}.rdbuf();
    Lane lane = unpack_lane(bytes.str(), envelope, {printable(file.string())});
    lane.number = number;
    return lane;
}

void Folder::write_lane(std::uint32_t number, const std::string& bytes) const {
    replace_file(lane_path(number), bytes);
}

void Folder::write_failure(schema::Hunt::Failure& failure, const std::string& scenario) const {
    failure.set_file(file_of(failure.name()));
    failure.set_lines(static_cast<std::uint32_t>(std::ranges::count(scenario, '\n')));
    replace_file(path() / failure.file(), scenario);
}

Report Folder::write_result(const schema::Hunt& result) const {
    Report report{verdict_of(result), overview(result), to_json(result) + '\n'};
    for (const schema::Hunt::Failure& failure : result.failures())
        report.summary += '\n' + explain(failure, result, location_);
    replace_file(path() / results_name, report.json);
    write_junit(result);
    return report;
}

// One case for the search, which passes if it was whole, and one for each failure.
void Folder::write_junit(const schema::Hunt& result) const {
    const fs::path part = path() / lanes_name / junit_name;
    JunitFile file{part};
    const auto add = [&](const Result& run, const JunitCase& about) {
        file.add(junit_case(run, about), run.verdict, about.took);
    };
    add({.verdict = result.reason().empty() ? Verdict::pass : Verdict::invalid,
         .reason = result.reason()},
        {"search", "hunt", from_seconds(result.wall_seconds()), overview(result)});
    for (const schema::Hunt::Failure& failure : result.failures()) {
        add({.verdict = Verdict::fail, .violations = {{failure.monitor(), {}, failure.detail()}}},
            {failure.name(), "hunt", {}, explain(failure, result, location_)});
    }
    fs::rename(part, path() / junit_name);
}

}  // namespace liftbench::bench::hunt
