#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/bench/config/bench_source.hpp>

namespace liftbench::bench {

/// The messages of a bench's DBC files, while the bench is being read.
struct DbcMessages {
    struct Node {
        std::string name;
        std::vector<BusIndex> buses;  ///< those whose DBC names it
    };

    /// Adds the messages and nodes of one file to a bus, which also takes the file's bit rates
    /// unless it has its own. A message takes the place of an earlier one of its ID. Throws
    /// UserError.
    void read(const std::filesystem::path& path, const std::string& encoding, BusIndex bus,
              BenchSpec& bench);

    /// Reads each of the files that stand at `path` of the bench file.
    void read_all(const google::protobuf::RepeatedPtrField<std::string>& names,
                  const std::string& path, const std::string& encoding, BusIndex bus,
                  const BenchSource& source, BenchSpec& bench);

    /// Lets the entries at `path` of the bench file outrank the DBC, on one bus or on all. Those
    /// with a pattern come first, and those with a name after them. Throws InputError.
    void apply(const google::protobuf::RepeatedPtrField<schema::MessageEntry>& entries,
               const std::string& path, std::optional<BusIndex> bus, const BenchSource& source,
               BenchSpec& bench);

    /// The places of the messages that fit a name or pattern, which may begin with a bus's name.
    std::vector<std::size_t> find(std::string_view pattern, std::optional<BusIndex> bus,
                                  const BenchSpec& bench, const Location& where) const;

    /// The messages, with their start values worked out. Throws InputError.
    MessageSet finish(const BenchSpec& bench);

    std::vector<MessageInfo> messages;
    std::vector<Location>
        places;  ///< of each message's BO_, or of the last entry that changed how it is sent
    std::vector<Node> nodes;
};

}  // namespace liftbench::bench
