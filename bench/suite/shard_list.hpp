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
    /// A shard that came before is left out. Throws UserError if it is of another count.
    void add(const std::filesystem::path& folder, const std::string& shard);
    void complain(std::string problem) { problems_.push_back(std::move(problem)); }

    /// One for each shard, in their order.
    std::vector<std::filesystem::path> folders() const;

    /// Those too, and the shards that are missing. Empty if there is nothing wrong.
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
