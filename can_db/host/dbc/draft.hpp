#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/dbc/attributes.hpp>
#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/dbc/statement.hpp>

namespace liftbench::dbc {

/// Adds the nodes that the rest of the statement names, unless they are there. Throws Malformed.
void take_nodes(const Statement& statement, Texts& texts, std::vector<std::string>& nodes);

/// A message while its file is read, when later statements may still add to it.
class Draft {
public:
    /// Reads a BO_ statement. This constructor and `add_signal` throw Malformed.
    Draft(Statement& statement, const std::string& file, const Warn& warn_of, Texts& texts);
    void add_signal(Statement& statement);

    /// The message's ID as other statements write it.
    std::uint64_t number() const { return number_; }

    /// Whether this is the pseudo-message that holds the signals of no message.
    bool is_unattached() const { return !message.id.valid(); }

    /// The places of the signals of this name. Throws Malformed if there is none.
    const std::vector<std::size_t>& signals_named(std::string_view name) const;

    Attributes& attributes_of(std::size_t signal) { return notes_[signal].attributes; }

    /// Among signals of one name, the one whose own multiplexer value (such as m3) is among
    /// `cases`, or else the first.
    std::size_t namesake_for(const std::vector<std::size_t>& namesakes,
                             const std::vector<Signal::Range>& cases) const;

    /// Adds the cases of an SG_MUL_VAL_ statement.
    void add_cases(std::size_t signal, std::size_t multiplexer,
                   const std::vector<Signal::Range>& cases);

    /// Throws InputError.
    Message finish(const AttributeRules& rules, const Attributes& network);

    Message message;
    Attributes attributes;
    int line = 0;

private:
    struct Notes {
        int line = 0;
        bool marked_multiplexer = false;    // marked M in the DBC
        std::optional<std::uint64_t> when;  // the multiplexer value: 3 for m3
        Attributes attributes;
    };

    std::string checked_name(std::string_view word, int at) const;
    void read_role(std::string_view word, Notes& notes) const;
    void connect_multiplexers();
    void connect_to_inner_multiplexer(std::size_t inner);
    void warn_of_guess(std::size_t signal, std::size_t multiplexer) const;
    void check_nesting() const;
    void make_names_differ();
    void warn(int at, const std::string& cause) const { (*warn_)({*file_, at}, cause); }

    const std::string* file_;
    const Warn* warn_;
    Texts* texts_;
    std::uint64_t number_ = 0;
    std::vector<Notes> notes_;  // by signal
    std::map<std::string_view, std::vector<std::size_t>> by_name_;
};

}  // namespace liftbench::dbc
