#pragma once

#include <string>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

#include "c_text.hpp"

namespace liftbench::cli {

/// The C code of one message: its constants, its structure, and the functions that pack and unpack
/// it.
class MessageCode {
public:
    /// Claims the message's names. `message` must outlive this.
    MessageCode(const MessageInfo& message, const std::string& prefix, CNames& names);

    const MessageInfo& message() const { return message_; }

    /// What all of its identifiers begin with, such as `dbc_engine_data`.
    const std::string& name() const { return name_; }

    /// Claims the names of its labels and scaling functions, and returns the code.
    std::string text(CNames& names) const;

private:
    struct Field {
        const dbc::Signal& signal;
        std::string name;
    };

    std::string constants() const;
    std::string structure() const;
    std::string labels(const Field& field, CNames& names) const;
    std::string scaling(const Field& field, CNames& names) const;
    std::string page_function() const;
    std::string init_function() const;
    std::string pack_function() const;
    std::string unpack_function() const;

    std::vector<const Field*> outermost_first() const;
    std::string selection(const dbc::Signal& signal) const;
    template <typename Statement>
    std::string each_if_selected(const std::vector<const Field*>& fields,
                                 const Statement& statement) const;
    std::string read(const dbc::Signal& signal) const;
    std::string assign(const Field& field, const dbc::Raw& raw, std::string_view indent) const;

    const MessageInfo& message_;
    std::string prefix_;
    std::string name_;
    std::vector<Field> fields_;     // the signals that fit the message
    std::vector<dbc::Page> pages_;  // empty unless it is multiplexed and fits a frame
};

}  // namespace liftbench::cli
