#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/spec/field_lines.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace liftbench::bench {

/// The top-level keys of a YAML file, in lower case. Empty if the file is not a mapping. Throws
/// InputError.
std::vector<std::string> top_level_keys(const std::filesystem::path& path,
                                        const std::string& encoding);

/// The keys that a mapping of this type may have.
std::vector<std::string> key_names(const google::protobuf::Descriptor& type);

/// Gives the text to read in place of the value at `path`, or nothing to leave that value out.
using Rewrite = std::function<std::optional<std::string>(
    const std::string& text, const std::string& path, const Location& where)>;

/// Reads a YAML file over what `message` already holds, by its schema and the rules of
/// `options.proto`. Letter case, and `-` or a space for `_`, do not matter in keys and choices.
/// Throws InputError.
FieldLines load_yaml(const std::filesystem::path& path, const std::string& encoding,
                     google::protobuf::Message& message, const Rewrite& rewrite = {});

/// Keys with plain values, such as `{"within", "5s"}`.
using KeyValues = std::vector<std::pair<std::string, std::string>>;

/// Reads `keys` as `load_yaml` would, if they were the mapping at `path` of a file and all stood at
/// `where`.
FieldLines load_keys(const KeyValues& keys, const Location& where, const std::string& path,
                     google::protobuf::Message& message);

}  // namespace liftbench::bench
