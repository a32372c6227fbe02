#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/hunt/folder.hpp>
#include <liftbench/bench/hunt/shrink.hpp>

namespace liftbench::bench::hunt {

/// The distinct failures of all lanes, each with its scenario in the folder. The earliest run with
/// a failure represents all runs with that kind of failure, so the order in which lanes report
/// makes no difference.
class FailureRegistry {
public:
    using Failure = schema::Hunt::Failure;

    /// A failure that the `earlier` result has shrunk is not shrunk again.
    FailureRegistry(const HuntContext& context, const Folder& folder, const schema::Hunt& earlier);

    /// Takes in the lanes' failures, and returns the kinds that are new.
    std::vector<Failure> update(std::span<const Lane> lanes);

    bool empty() const { return failures_.empty(); }
    std::size_t size() const { return failures_.size(); }
    std::size_t unshrunk() const;

    /// The next failure that has not been handed out for shrinking before.
    std::optional<FoundFailure> take();

    /// Packs a shrunk failure as bytes for `settle`. Workers call this.
    static std::string pack(const Shrunk& shrunk);

    /// Stores the result of shrinking `find`, unless an earlier run with that failure has been
    /// found meanwhile.
    void settle(const FoundFailure& find, const std::string& packed);

    void copy_to(schema::Hunt& result) const;

private:
    struct KnownFailure {
        Failure failure;
        FoundFailure find;
        bool taken = false;

        bool settled() const { return failure.shrunk() || failure.unrepeatable(); }
    };

    void open(KnownFailure& entry, const FoundFailure& find, std::uint32_t lane);

    const HuntContext& context_;
    const Folder& folder_;
    std::map<std::string, Failure> earlier_;
    std::map<std::string, KnownFailure> failures_;
};

}  // namespace liftbench::bench::hunt
