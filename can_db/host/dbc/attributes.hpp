#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/dbc/statement.hpp>
#include <liftbench/can_db/host/dbc/texts.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::dbc {

struct Attribute {
    std::string text;
    int line = 0;
};

/// The attributes of one object, by name in lower case.
using Attributes = std::map<std::string, Attribute, std::less<>>;

/// The value at the end of a BA_ or BA_DEF_DEF_.
Attribute take_attribute(Statement& statement);

/// A file's definitions and defaults, and the meaning that Vector's tools give some attributes.
class AttributeRules {
public:
    /// With `j1939`, every extended message is J1939's, whatever the file says.
    AttributeRules(std::string file, const Warn& warn, Texts& texts, bool j1939)
        : file_{std::move(file)}, warn_{warn}, texts_{texts}, j1939_{j1939} {}

    void read_definition(Statement& statement);
    void read_default(Statement& statement);

    void apply(const Attributes& own, Signal& signal, Message& message) const;
    void apply(const Attributes& own, const Attributes& network, Message& message) const;
    void apply(const Attributes& own, Database& database) const;

private:
    const Attribute* find(const Attributes& own, std::string_view name) const;
    std::string word(const Attributes& own, std::string_view name) const;
    std::optional<double> positive(const Attributes& own, std::string_view name, double most) const;
    std::string raw_number(const Attributes& own, std::string_view name) const;
    Message::Sending sending(const Attributes& own) const;
    bool is_j1939(const Attributes& own, const Attributes& network) const;
    void rename(const Attributes& own, std::string_view attribute, std::string& name) const;

    std::string file_;
    const Warn& warn_;
    Texts& texts_;
    bool j1939_;
    std::map<std::string, std::vector<std::string>, std::less<>> enumerations_;
    Attributes defaults_;
};

}  // namespace liftbench::dbc
