#pragma once

// What the readers of a bench file share. All that takes a Location throws InputError.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <bench.pb.h>

#include <liftbench/bench/spec/field_lines.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// A bench file that has been parsed.
struct BenchSource {
    /// Reads a bench by name or path. Throws UserError.
    BenchSource(const std::string& name_or_path, const std::string& files_encoding);

    /// The bench that `--dbc` stands for.
    BenchSource(const std::vector<std::string>& dbc_files, std::string files_encoding);

    /// Whether the bench has an FMU or a plant library.
    bool has_own_plant() const;

    /// Whether the bench is a network without `plant`. Throws if it names another.
    bool lacks_plant(const PlantType& plant) const;

    Location of_node(int node, const std::string& key) const;

    /// The encoding of the DBC files, unless a bus gives another.
    const std::string& dbc_encoding() const {
        return file.has_encoding() ? file.encoding() : encoding;
    }

    /// A path that the file names.
    std::filesystem::path in_folder(std::string name) const;

    /// The same for a file that must be there, and whose name stands at `key`.
    std::filesystem::path existing_file(const std::string& name, const std::string& key) const;

    std::filesystem::path path;
    std::string encoding;  ///< of the files that it names, unless it gives another
    schema::Bench file;
    FieldLines lines;
};

/// A bench with the settings that do not depend on its plant, and no nodes yet.
BenchSpec read_common_settings(const BenchSource& source);

/// A node's name, jitter, placement and diagnostics.
NodeSpec read_common_node(const BenchSource& source, int index, bool has_wires);

/// Reads the rules at `key` of a file.
std::vector<RuleText> read_rules(
    const google::protobuf::RepeatedPtrField<schema::RuleEntry>& entries, const FieldLines& lines,
    const std::string& key);

/// An ID in hex, such as `0x7E0`. It is extended if it has eight digits or is above 0x7FF.
FrameId parse_id(const std::string& text, const Location& where);

/// A whole number in decimal, or in hex after `0x`.
std::uint64_t parse_whole(const std::string& text, std::uint64_t most, const Location& where);

/// A period, `events` or `never`.
Duration parse_period(const std::string& text, Duration least, Duration most,
                      const Location& where);

void check_interface_name(const std::string& name, const Location& where);

}  // namespace liftbench::bench
