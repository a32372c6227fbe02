#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include <fmt/format.h>
#include <google/protobuf/message.h>
#include <options.pb.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/config/yaml_progress.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t max_bytes = 1 << 20;

/// Aliases can make a small file stand for a great many values.
constexpr std::size_t max_values = 200'000;
constexpr std::size_t max_text = 4 * max_bytes;

std::string canonical(std::string_view word) {
    std::string key = lower(trim(word));
    std::ranges::replace_if(key, [](char c) { return c == '-' || c == ' '; }, '_');
    return key;
}

std::string join(const std::string& path, const std::string& name) {
    return path.empty() ? name : path + "." + name;
}

const schema::Rule& rule_of(const FieldDescriptor& field) {
    return field.options().GetExtension(schema::rule);
}

/// A key of a mapping: a field of its message, or of a flat message down the fields `through`.
struct Key {
    const FieldDescriptor* field = nullptr;
    std::vector<const FieldDescriptor*> through;
};

// The recursion follows the schema, which has no cycles.
// NOLINTBEGIN(misc-no-recursion)
using KeyTable = std::map<std::string, Key>;

/// The keys of a type, including those that the linked plant adds as extensions.
const KeyTable& keys_of(const google::protobuf::Descriptor& type) {
    thread_local std::map<const google::protobuf::Descriptor*, KeyTable> tables;
    const auto [table, is_new] = tables.try_emplace(&type);
    KeyTable& keys = table->second;
    if (!is_new) return keys;

    std::vector<const FieldDescriptor*> fields;
    type.file()->pool()->FindAllExtensions(&type, &fields);
    for (int i = 0; i < type.field_count(); ++i) fields.push_back(type.field(i));
    for (const FieldDescriptor* field : fields) {
        if (!rule_of(*field).flat()) {
            keys[field->name()] = {field};
            continue;
        }
        for (auto [name, key] : keys_of(*field->message_type())) {
            key.through.insert(key.through.begin(), field);
            keys.try_emplace(name, key);
        }
    }
    return keys;
}

/// What to do about a key that `type` lacks.
std::string key_hint(const std::string& name, const google::protobuf::Descriptor& type,
                     const std::vector<std::string>& known) {
    if (name.find(':') != std::string::npos) return "put a space after each colon";
    if (name.find(')') != std::string::npos)
        return "between { }, put a value with a comma in quotes";
    std::vector<std::string> parents;
    for (const auto& [outer, key] : keys_of(type)) {
        const auto* inner = key.field->message_type();
        if (inner != nullptr && rule_of(*key.field).key().empty() && keys_of(*inner).contains(name))
            parents.push_back(quote(outer));
    }
    if (parents.empty()) return suggest(name, known);
    return fmt::format("it belongs under {}", fmt::join(parents, " or "));
}

class Loader {
public:
    /// Nodes that were not parsed from `text` stand at the line of `where`.
    Loader(const Location& where, std::string_view text, Rewrite rewrite = {})
        : file_{where.file},
          line_{where.line},
          text_{text},
          rewrite_{std::move(rewrite)},
          lines_{where.file} {}

    void read_message(const YAML::Node& node, Message& message, const std::string& path,
                      const std::string& hidden = {}) {
        const KeyTable& keys = keys_of(*message.GetDescriptor());
        for_each_entry(node, path, [&](const YAML::Node& key, const YAML::Node& value) {
            const std::string name = canonical(key.Scalar());
            const auto found = keys.find(name);
            if (found == keys.end() || name == hidden) {
                std::vector<std::string> known = key_names(*message.GetDescriptor());
                std::erase(known, hidden);
                reject(key, fmt::format("unknown key {}; {}", quote(key.Scalar()),
                                        key_hint(name, *message.GetDescriptor(), known)));
            }
            const auto& [field, through] = found->second;
            Message* owner = &message;
            for (const FieldDescriptor* flat : through)
                owner = owner->GetReflection()->MutableMessage(owner, flat);
            lines_.add(join(path, name), line_of(key));
            read_field(value, *owner, *field, join(path, name));
        });
    }

    FieldLines take_lines() { return std::move(lines_); }

private:
    int line_of(const YAML::Node& node) const {
        return node.Mark().is_null() ? line_ : node.Mark().line + 1;
    }

    [[noreturn]] void reject(const YAML::Node& node, const std::string& cause) const {
        throw InputError{{file_, line_of(node)}, cause};
    }

    /// Also follows YAML's merge key, `<<: *anchor`, whose entries the mapping's own override.
    template <typename Visit>
    void for_each_entry(const YAML::Node& node, const std::string& path, const Visit& visit,
                        bool merged = false) {
        if (node.IsNull()) return;
        if (!node.IsMap()) {
            reject(node,
                   fmt::format("expected lines of \"key: value\"{}, with a space after the colon",
                               path.empty() ? "" : " under " + quote(path)));
        }
        if (const YAML::Node base = node["<<"]) {
            if (merged) reject(node, "a merged mapping cannot merge another; write its keys out");
            for_each_entry(base, path, visit, true);
        }
        for (const auto& entry : node) {
            if (entry.second.IsNull()) refuse_split_number(entry.first);
        }
        std::set<std::string> seen;
        for (const auto& entry : node) {
            count(entry.first);
            if (!entry.first.IsScalar()) reject(entry.first, "a key must be a plain word");
            count_text(entry.first);
            require_decoded(entry.first.Scalar(), {file_, line_of(entry.first)});
            if (!seen.insert(canonical(entry.first.Scalar())).second) {
                reject(entry.first,
                       fmt::format("{} is given twice; remove one", quote(entry.first.Scalar())));
            }
            if (entry.first.Scalar() != "<<") visit(entry.first, entry.second);
        }
    }

    /// Between brackets, YAML reads `0,63 m/s` as two entries. `node` may be the second.
    void refuse_split_number(const YAML::Node& node) const {
        if (!node.IsScalar() || node.Mark().is_null()) return;
        const auto start = static_cast<std::size_t>(node.Mark().pos);
        const auto digit = [&](std::size_t place) {
            return std::isdigit(static_cast<unsigned char>(text_[place])) != 0;
        };
        if (start < 2 || start >= text_.size() || text_[start - 1] != ',' || !digit(start - 2) ||
            !digit(start))
            return;
        const std::size_t first = text_.find_last_not_of("0123456789", start - 2) + 1;
        reject(node,
               fmt::format("between {{ }} or [ ], YAML ends a value at the comma of {}; write "
                           "a decimal point, and no separator between thousands",
                           quote(std::string{text_.substr(first, start - first)} + node.Scalar())));
    }

    void count(const YAML::Node& node) {
        if (++values_ > max_values) {
            reject(node, fmt::format("the file passes the limit of {} values", max_values));
        }
    }

    void count_text(const YAML::Node& node) {
        characters_ += node.Scalar().size();
        if (characters_ > max_text) {
            reject(node, fmt::format("its aliases take the file past the limit of {} MiB of text",
                                     max_text >> 20));
        }
    }

    void read_field(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                    const std::string& path) {
        const auto& reflection = *message.GetReflection();
        const bool nested = field.cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE;
        if (field.is_repeated() || rule_of(field).replaces())
            reflection.ClearField(&message, &field);
        if (!field.is_repeated()) {
            if (nested)
                return read_nested(node, *reflection.MutableMessage(&message, &field), field, path);
            return read_scalar(node, message, field, path);
        }
        if (nested && rule_of(field).key().empty()) return read_list(node, message, field, path);
        if (nested) return read_keyed_list(node, message, field, path);
        if (node.IsSequence()) {
            for (const YAML::Node& item : node) {
                if (rule_of(field).phrases()) refuse_split_number(item);
            }
            for (const YAML::Node& item : node) {
                if (!item.IsNull()) add_strings(item, message, field, path);
            }
        } else if (!node.IsNull()) {
            add_strings(node, message, field, path);
        }
    }

    void read_nested(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                     const std::string& path) {
        const std::string& name = node.IsScalar() ? rule_of(field).scalar() : rule_of(field).list();
        if (name.empty() || node.IsMap() || node.IsNull()) return read_message(node, message, path);
        read_field(node, message, *message.GetDescriptor()->FindFieldByName(name),
                   join(path, name));
    }

    void read_list(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                   const std::string& path) {
        if (!node.IsSequence() && !node.IsNull()) {
            reject(node, fmt::format("{} is a list; begin each of its entries with \"- \"",
                                     quote(field.name())));
        }
        for (const YAML::Node& item : node) refuse_split_number(item);
        for (const YAML::Node& item : node) {
            if (item.IsNull()) continue;
            const std::string item_path = next_item(item, message, field, path);
            read_message(item, *message.GetReflection()->AddMessage(&message, &field), item_path);
        }
    }

    void read_keyed_list(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                         const std::string& path) {
        const schema::Rule& rule = rule_of(field);
        for_each_entry(node, path, [&](const YAML::Node& key, const YAML::Node& value) {
            const std::string item_path = next_item(key, message, field, path);
            Message& item = *message.GetReflection()->AddMessage(&message, &field);
            const auto& type = *item.GetDescriptor();
            item.GetReflection()->SetString(&item, type.FindFieldByName(rule.key()), key.Scalar());
            const std::string& target =
                value.IsScalar() && !rule.scalar().empty() ? rule.scalar() : rule.value();
            if (target.empty()) return read_message(value, item, item_path, rule.key());
            const FieldDescriptor& inner = *type.FindFieldByName(target);
            if (!inner.is_repeated()) return read_scalar(value, item, inner, item_path);
            if (inner.message_type() != nullptr)
                return read_keyed_list(value, item, inner, item_path);
            if (!value.IsSequence() && !value.IsNull())
                return add_strings(value, item, inner, item_path);
            for (const YAML::Node& each : value) add_strings(each, item, inner, item_path);
        });
    }

    std::string next_item(const YAML::Node& node, const Message& message,
                          const FieldDescriptor& field, const std::string& path) {
        count(node);
        std::string item =
            join(path, std::to_string(message.GetReflection()->FieldSize(message, &field)));
        lines_.add(item, line_of(node));
        return item;
    }

    void add_strings(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                     const std::string& path) {
        const std::optional<std::string> given = text_of(node, field, path);
        if (!given) return;
        const std::string& text = *given;
        const bool commas = rule_of(field).commas();
        for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
            end = std::min(commas ? text.find(',', start) : text.size(), text.size());
            const std::string item = text.substr(start, end - start);
            if (commas && trim(item).empty()) continue;
            next_item(node, message, field, path);
            message.GetReflection()->AddString(&message, &field,
                                               commas ? std::string{trim(item)} : item);
        }
    }

    std::optional<std::string> text_of(const YAML::Node& node, const FieldDescriptor& field,
                                       const std::string& path) {
        // YAML would drop the ! of `! plant.level` as a tag, and so reverse a condition.
        const std::string_view written =
            text_.substr(std::min(static_cast<std::size_t>(node.Mark().pos), text_.size()));
        if (written.starts_with('!') && !written.starts_with("!!"))
            reject(node, R"(YAML takes a leading ! for a tag; write "not", or add quotes)");
        if (!node.IsScalar()) {
            throw InputError{
                lines_.of(path),
                fmt::format("{} needs {}", quote(field.name()),
                            field.is_repeated() ? "a list such as [a, b]" : "one value")};
        }
        require_decoded(node.Scalar(), {file_, line_of(node)});
        count_text(node);
        return rewrite_ ? rewrite_(node.Scalar(), path, {file_, line_of(node)}) : node.Scalar();
    }

    void read_scalar(const YAML::Node& node, Message& message, const FieldDescriptor& field,
                     const std::string& path) {
        const auto& reflection = *message.GetReflection();
        const std::optional<std::string> given = text_of(node, field, path);
        if (!given) return;
        const std::string& text = *given;
        switch (field.cpp_type()) {
        case FieldDescriptor::CPPTYPE_STRING: return reflection.SetString(&message, &field, text);
        case FieldDescriptor::CPPTYPE_BOOL:
            return reflection.SetBool(&message, &field, flag(node, text));
        case FieldDescriptor::CPPTYPE_ENUM:
            return reflection.SetEnum(&message, &field, choice(node, text, field));
        case FieldDescriptor::CPPTYPE_DOUBLE:
            return reflection.SetDouble(&message, &field, number(node, text, field));
        case FieldDescriptor::CPPTYPE_UINT32: {
            const double value = number(node, text, field);
            if (value != std::floor(value))
                reject(node, fmt::format("{} must be whole", quote(text)));
            return reflection.SetUInt32(&message, &field, static_cast<std::uint32_t>(value));
        }
        default: throw std::logic_error{"the YAML loader has no reader for " + field.full_name()};
        }
    }

    bool flag(const YAML::Node& node, const std::string& text) const {
        bool value = false;
        if (!YAML::convert<bool>::decode(YAML::Node{lower(text)}, value)) {
            reject(node, fmt::format("{} is neither true nor false", quote(text)));
        }
        return value;
    }

    const google::protobuf::EnumValueDescriptor* choice(const YAML::Node& node,
                                                        const std::string& text,
                                                        const FieldDescriptor& field) const {
        const auto& type = *field.enum_type();
        if (const auto* value = type.FindValueByName(canonical(text))) return value;
        std::vector<std::string> names;
        names.reserve(static_cast<std::size_t>(type.value_count()));
        for (int i = 0; i < type.value_count(); ++i) names.push_back(type.value(i)->name());
        reject(node,
               fmt::format("unknown {} {}; {}", field.name(), quote(text), suggest(text, names)));
    }

    double number(const YAML::Node& node, const std::string& text,
                  const FieldDescriptor& field) const {
        const schema::Rule& rule = rule_of(field);
        const double value = parse_quantity(text, rule.unit(), {file_, line_of(node)});
        if (value < rule.least() && !rule.too_low().empty()) {
            reject(node, fmt::format("there is no {} {}: {}", field.name(), printable(trim(text)),
                                     rule.too_low()));
        }
        if (value < rule.least() || value > rule.most()) {
            reject(node, fmt::format("{0} is {1}, but must be from {2}{4} to {3}{4}", field.name(),
                                     quote(text), rule.least(), rule.most(), rule.unit()));
        }
        return value;
    }

    std::string file_;
    int line_;
    std::string_view text_;
    Rewrite rewrite_;
    FieldLines lines_;
    std::size_t values_ = 0;
    std::size_t characters_ = 0;
};
// NOLINTEND(misc-no-recursion)

std::string syntax_hint(const std::string& text, const YAML::Mark& mark) {
    const std::size_t position =
        std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), text.size());
    const std::size_t start = text.rfind('\n', position) + 1;
    const std::string line = text.substr(start, text.find('\n', start) - start);
    if (line.find('\t') != std::string::npos) return "indent with spaces, not tabs";
    if (line.starts_with("```")) return "remove the Markdown fence around it";
    const std::string before = text.substr(0, position);
    const std::string plain = plain_spaces(before);
    if (plain != before) {
        const auto odd = std::ranges::mismatch(before, plain).in1;
        return fmt::format("line {} has a no-break or other special space; type a plain one",
                           1 + std::count(before.begin(), odd, '\n'));
    }
    if (line.find('*') != std::string::npos) return "put a name that starts with * in quotes";
    return "check its indentation, brackets and quotes";
}

YAML::Node only_document(const std::string& text, const std::string& file) {
    if (text.find('\0') != std::string::npos) require_decoded(text, {file, 1});
    std::vector<YAML::Node> documents;
    try {
        require_yaml_progress(text);
        for (const YAML::Node& document : YAML::LoadAll(text)) {
            if (!document.IsNull()) documents.push_back(document);
        }
    } catch (const YAML::DeepRecursion& error) {
        throw InputError{{file, error.mark.line + 1}, "this is nested far too deeply"};
    } catch (const YAML::Exception& error) {
        throw InputError{{file, error.mark.line + 1},
                         fmt::format("not valid YAML ({}); {}", printable(error.msg),
                                     syntax_hint(text, error.mark))};
    }
    if (documents.empty()) throw InputError{{file}, "the file is empty"};
    if (documents.size() > 1) {
        throw InputError{{file, documents[1].Mark().line + 1},
                         "a second YAML document starts here; keep one to a file"};
    }
    return documents[0];
}

}  // namespace

std::vector<std::string> top_level_keys(const std::filesystem::path& path,
                                        const std::string& encoding) {
    const YAML::Node document = only_document(read_text(path, encoding, max_bytes), path.string());
    std::vector<std::string> keys;
    if (!document.IsMap()) return keys;
    for (const auto& entry : document) keys.push_back(canonical(entry.first.Scalar()));
    return keys;
}

std::vector<std::string> key_names(const google::protobuf::Descriptor& type) {
    std::vector<std::string> names;
    for (const auto& entry : keys_of(type)) names.push_back(entry.first);
    return names;
}

FieldLines load_yaml(const std::filesystem::path& path, const std::string& encoding,
                     Message& message, const Rewrite& rewrite) {
    const std::string text = read_text(path, encoding, max_bytes);
    Loader loader{{path.string()}, text, rewrite};
    loader.read_message(only_document(text, path.string()), message, "");
    return loader.take_lines();
}

FieldLines load_keys(const KeyValues& keys, const Location& where, const std::string& path,
                     Message& message) {
    YAML::Node mapping{YAML::NodeType::Map};
    for (const auto& [key, value] : keys) mapping.force_insert(key, value);
    Loader loader{where, ""};
    loader.read_message(mapping, message, path);
    FieldLines lines = loader.take_lines();
    lines.add(path, where.line);
    return lines;
}

}  // namespace liftbench::bench
