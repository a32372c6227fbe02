#include <algorithm>
#include <utility>

#include <liftbench/bench/hunt/failure_registry.hpp>
#include <liftbench/bench/hunt/trial_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench::hunt {

FailureRegistry::FailureRegistry(const HuntContext& context, const Folder& folder,
                                 const schema::Hunt& earlier)
    : context_{context}, folder_{folder} {
    for (const Failure& failure : earlier.failures()) {
        if (exists(folder.path() / failure.file())) earlier_[failure.name()] = failure;
    }
}

std::vector<FailureRegistry::Failure> FailureRegistry::update(std::span<const Lane> lanes) {
    std::vector<Failure> news;
    std::map<std::string, std::uint64_t> counts;
    std::map<std::string, std::pair<const FoundFailure*, std::uint32_t>> firsts;
    for (const Lane& lane : lanes) {
        for (const auto& [name, find] : lane.finds) {
            counts[name] += find.count;
            auto& first = firsts[name];
            if (first.first == nullptr || find.run < first.first->run) first = {&find, lane.number};
        }
    }
    for (const auto& [name, first] : firsts) {
        const auto [entry, is_new] = failures_.try_emplace(name);
        if (entry->second.find.run != first.first->run)
            open(entry->second, *first.first, first.second);
        entry->second.failure.set_count(static_cast<double>(counts[name]));
        if (is_new && !earlier_.contains(name)) news.push_back(entry->second.failure);
    }
    return news;
}

void FailureRegistry::open(KnownFailure& entry, const FoundFailure& find, std::uint32_t lane) {
    const double first_seen =
        entry.find.run == 0 ? to_seconds(find.cpu) : entry.failure.cpu_seconds();
    entry = {.find = find};
    Failure& failure = entry.failure;
    const auto earlier = earlier_.find(find.failure.name());
    if (earlier != earlier_.end() && earlier->second.run() == static_cast<double>(find.run)) {
        failure = earlier->second;
        return;
    }
    failure.set_name(find.failure.name());
    failure.set_monitor(find.failure.monitor);
    failure.set_detail(find.failure.detail);
    failure.set_time_s(to_seconds(find.failure.time));
    failure.set_lane(lane + 1);
    failure.set_run(static_cast<double>(find.run));
    failure.set_cpu_seconds(first_seen);
    folder_.write_failure(failure, scenario_text(find.trial, find.failure, context_));
}

std::size_t FailureRegistry::unshrunk() const {
    return static_cast<std::size_t>(std::ranges::count_if(
        failures_, [](const auto& entry) { return !entry.second.settled(); }));
}

std::optional<FoundFailure> FailureRegistry::take() {
    for (auto& [name, entry] : failures_) {
        if (!entry.settled() && !std::exchange(entry.taken, true)) return entry.find;
    }
    return std::nullopt;
}

// In the packed form, `file` holds the scenario's text and not a path.
std::string FailureRegistry::pack(const Shrunk& shrunk) {
    Failure failure;
    failure.set_file(shrunk.scenario);
    failure.set_detail(shrunk.failure.detail);
    failure.set_time_s(to_seconds(shrunk.failure.time));
    failure.set_shrunk(shrunk.repeats);
    failure.set_unrepeatable(!shrunk.repeats);
    if (shrunk.reference) failure.set_reference(*shrunk.reference ? "pass" : "fail");
    return failure.SerializeAsString();
}

void FailureRegistry::settle(const FoundFailure& find, const std::string& packed) {
    KnownFailure& entry = failures_.at(find.failure.name());
    Failure shrunk;
    if (entry.find.run != find.run || !shrunk.ParseFromString(packed)) return;
    entry.failure.MergeFrom(shrunk);
    entry.failure.set_time_s(shrunk.time_s());
    folder_.write_failure(entry.failure, shrunk.file());
}

void FailureRegistry::copy_to(schema::Hunt& result) const {
    result.clear_failures();
    for (const auto& [name, entry] : failures_) *result.add_failures() = entry.failure;
}

}  // namespace liftbench::bench::hunt
