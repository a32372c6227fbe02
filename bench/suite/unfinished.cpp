#include <set>

#include <fmt/format.h>

#include <liftbench/bench/os/json.hpp>
#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/results/result_text.hpp>
#include <liftbench/bench/rig/blank_result.hpp>
#include <liftbench/bench/suite/unfinished.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// The most runs that are listed, since all of them are written again after each run.
constexpr std::size_t most_listed = 1000;
/// A later round has no new names to give, so it is listed only up to this many runs in all.
constexpr std::size_t most_listed_with_repeats = 100;

}  // namespace

Unfinished unfinished(const Result& result, const std::string& label, const std::string& group) {
    return {{junit_case(result, {.name = label, .group = group, .finished = false}), 1},
            index_element(label, "", to_json(result))};
}

std::string index_element(std::string_view label, const std::filesystem::path& link,
                          std::string_view result_json) {
    return json_element("run", Json{{"label", printable(label)},
                                    {"link", printable(link.string())},
                                    {"result", parse_json_or_null(result_json)}}
                                   .dump());
}

Unfinished unreached(const Plan& plan, const Job& last) {
    std::set<std::string> requirements;
    for (std::optional<Job> job = plan.after(last); job && job->round == 0; job = plan.after(*job))
        requirements.insert(job->spec->requirements.begin(), job->spec->requirements.end());
    if (requirements.empty()) return {};
    return {.index = json_element("unreached", Json(requirements).dump())};
}

Backlog::Backlog(const Plan& plan) : plan_{plan}, next_{plan.after({})} {
    // Of rounds without end, only the first is sure to be wanted.
    const std::size_t with_repeats = plan.size() ? most_listed_with_repeats : 0;
    while (next_ && listed_.size() < (next_->round == 0 ? most_listed : with_repeats)) list_next();
}

void Backlog::remove_first() {
    list_next();
    if (!listed_.empty()) listed_.pop_front();
    ++removed_;
}

void Backlog::list_next() {
    if (!next_) return;
    const Job job = *next_;
    Result result = blank_result(*job.spec);
    result.firmware.clear();
    result.seed = job.seed;
    result.reason = "the run has not finished";
    listed_.push_back(unfinished(result, label_of(job), job.spec->source));
    next_ = plan_.after(job);
}

Unfinished Backlog::errors() const {
    Unfinished all;
    const auto add = [&](const Unfinished& one) {
        all.junit.xml += one.junit.xml;
        all.junit.count += one.junit.count;
        all.index += one.index;
    };
    for (const Unfinished& one : listed_) add(one);
    if (!next_) return all;
    const std::optional<std::uint64_t> size = plan_.size();
    const std::string name =
        size ? fmt::format("{} more runs", *size - removed_ - listed_.size()) : "later rounds";
    add(unfinished({.name = name, .reason = "these runs have not finished"}, name, "liftbench"));
    return all;
}

}  // namespace liftbench::bench
