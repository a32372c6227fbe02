#include "live_view.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include <liftbench/bench/live/pace.hpp>
#include <liftbench/bench/results/output_file.hpp>
#include <liftbench/can_db/host/text.hpp>

#include "run_command.hpp"

namespace liftbench::cli {
namespace {

void check_save(const std::string& path, const bench::RunSpec& spec, const bench::Options& options,
                const RunOptions& run) {
    const std::string extension = lower(std::filesystem::path{path}.extension().string());
    if (extension != ".yaml" && extension != ".yml")
        throw InputError{{"--save"}, quote(path) + " is no name for a scenario; end it in .yaml"};
    std::vector<std::filesystem::path> taken = spec.files;
    for (const auto& file : {options.building, options.bench}) {
        if (file) taken.emplace_back(*file);
    }
    if (std::ranges::any_of(taken,
                            [&](const auto& other) { return bench::same_file(path, other); }))
        throw InputError{{"--save"},
                         "this run already uses " + quote(path) + "; choose another file"};
    if (run.out) check_out_folder(*run.out, {path});
}

bench::RunSpec& only_live_run(std::vector<bench::RunSpec>& specs, const bench::Options& options,
                              const RunOptions& run) {
    if (specs.size() != 1)
        throw InputError{{"--live"},
                         fmt::format("this is {} runs, and the live view shows one; name one file",
                                     specs.size())};
    const std::initializer_list<std::pair<bool, const char*>> for_suites{
        {run.repeat.has_value(), "--repeat"}, {run.until_fail, "--until-fail"},
        {run.vary_seed, "--vary-seed"},       {run.shard.has_value(), "--shard"},
        {!run.only.empty(), "--only"},        {run.list, "--list"}};
    for (const auto& [given, option] : for_suites) {
        if (given)
            throw InputError{{option},
                             "this is for suites, and --live shows one run; remove one of them"};
    }
    bench::RunSpec& spec = specs.front();
    const LiveOptions& live = run.live;
    if (spec.realtime && (live.paused || live.speed)) {
        throw InputError{
            {live.paused ? "--paused" : "--speed"},
            "this run follows the wall clock; remove this option, or use a bench in virtual time"};
    }
    using bench::live::Pace;
    if (live.speed && !(*live.speed >= Pace::slowest && *live.speed <= Pace::fastest))
        throw InputError{{"--speed"},
                         fmt::format("{} is out of range; give 0.01 to 1000000", *live.speed)};
    if (live.save) check_save(*live.save, spec, options, run);
    return spec;
}

}  // namespace

LiveView::LiveView(std::vector<bench::RunSpec>& specs, const bench::Options& options,
                   const RunOptions& run)
    : run_{run},
      live_{only_live_run(specs, options, run),
            options,
            {.listen = run.live.listen,
             .speed = run.live.speed.value_or(1),
             .paused = run.live.paused,
             .held = run.inputs.empty()}} {}

bench::Tally LiveView::run(const std::string& program, const bench::Plan& plan,
                           bench::SuiteSettings settings) {
    std::optional<bench::OutputFile> saved;
    if (run_.live.save) saved.emplace(*run_.live.save);
    if (!live_.on_loopback())
        std::fputs("warning: other machines can reach the live view, and it is not encrypted\n",
                   stderr);
    const std::string line = fmt::format("live view: {}\n", live_.url());
    if (run_.json) {
        std::fputs(line.c_str(), stderr);
    } else {
        print(line);
    }

    settings.rerun = [&, rerun = settings.rerun](const bench::Job& job) {
        const std::optional<std::string>& file = run_.live.save;
        return file ? printable(shell_line(std::array<std::string, 3>{program, "run", *file}))
                    : rerun(job) + " --live";
    };
    settings.observers.push_back(&live_.observer());
    settings.report = [&, report = settings.report](const bench::Outcome& outcome) {
        live_.conclude(outcome);
        report(outcome);
        if (!saved) return;
        saved->write(live_.scenario());
        saved->finish();
    };
    try {
        return bench::run_suite(plan, settings);
    } catch (const UserError& error) {
        live_.refuse(error.what());
        throw;
    }
}

}  // namespace liftbench::cli
