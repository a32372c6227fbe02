#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <liftbench/bench/suite/plan.hpp>

namespace liftbench::bench {

/// Which shards `merge` has been given, and what is wrong with them.
class ShardList {
public:
    /// Adds a shard, unless it was added before. Throws UserError if its count of shards differs
    /// from the others'.
    void add(const std::filesystem::path& folder, const std::string& shard);
    void complain(std::string problem) { problems_.push_back(std::move(problem)); }

    /// One folder for each shard, in the shards' order.
    std::vector<std::filesystem::path> folders() const;

    /// The problems noted so far, and the shards that are missing. Empty if there is nothing wrong.
    std::string problems() const;

private:
    std::uint64_t count_ = 0;
    std::map<std::uint64_t, std::filesystem::path> folders_;
    std::vector<std::string> problems_;
};

/// Throws the UserError for two folders that are not shards of one whole.
[[noreturn]] void reject_pair(const std::filesystem::path& one, const std::filesystem::path& other,
                              const std::string& what_differs);

}  // namespace liftbench::bench
