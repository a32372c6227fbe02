#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <liftbench/bench/suite/shard_list.hpp>
#include <liftbench/bench/suite/suite.hpp>

namespace liftbench::bench {

/// Writes in a shard's folder which shard it is, for `merge_suites`.
void mark_shard(const std::filesystem::path& folder, const Plan& plan);

/// Joins the results, JUnit, recordings and reports of a suite's shards in `out`, and calls
/// `report` for each run. Any problem that `shards` then reports counts as an invalid run. Throws
/// UserError.
Tally merge_suites(const std::vector<std::filesystem::path>& folders,
                   const std::filesystem::path& out, bool force, ShardList& shards,
                   const std::function<void(const Outcome&)>& report);

}  // namespace liftbench::bench
