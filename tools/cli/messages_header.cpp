#include "messages_header.hpp"

#include <fmt/format.h>

#include <liftbench/can_db/support/text.hpp>

#include "message_code.hpp"
#include "template_files.hpp"

namespace liftbench::cli {
namespace {

/// The parts of the header that treat a list of messages alike.
struct MessageList {
    std::string code;
    std::string indices;
    std::string rows;
    std::string members;
    std::string inits;
    std::string pages;
    std::string packs;
    std::string unpacks;
};

MessageList list_of(const std::vector<MessageCode>& messages, const std::string& prefix,
                    CNames& names) {
    MessageList list;
    CNames members;
    for (const MessageCode& code : messages) {
        list.code += code.text(names);
        if (!code.message().fits_a_frame()) continue;
        const std::string member = members.claim(code.name().substr(prefix.size() + 1));
        const auto line = [&](std::string_view form) {
            return fmt::format(fmt::runtime(form), code.name(), upper_case(code.name()), member);
        };
        list.indices += line("    {1}_INDEX,\n");
        list.rows += line(
            "        {{{1}_ID, {1}_LENGTH, {1}_FLAGS,\n"
            "         {1}_PAGES, {1}_PERIOD_US, {1}_START_DELAY_US}},\n");
        list.members += line("    struct {0} {2};\n");
        list.inits += line("    {0}_init(&all->{2});\n");
        list.packs += line("    case {1}_INDEX: return {0}_pack(&all->{2}, data);\n");
        list.unpacks += line("    case {1}_ID: return {0}_unpack(&all->{2}, data, length);\n");
        if (code.message().is_multiplexed())
            list.pages += line("    case {1}_INDEX: {0}_select_page(&all->{2}, page); break;\n");
    }
    if (list.members.empty()) list.members = "    char unused; /* C has no empty structure */\n";
    return list;
}

/// Keeps messages from taking the names that the template defines.
void claim_template_names(const std::string& prefix, CNames& names) {
    names.claim(prefix, {"_messages_h",       "_little_endian",  "_big_endian",
                         "_bits_place",       "_bits_get",       "_bits_get_signed",
                         "_bits_get_wide",    "_bits_put",       "_bits_put_wide",
                         "_bits_within",      "_bits_to_float",  "_bits_to_double",
                         "_bits_of_float",    "_bits_of_double", "_nearest_signed",
                         "_nearest_unsigned", "_message_info",   "_sent",
                         "_sent_count",       "_sent_info",      "_sent_init",
                         "_sent_select_page", "_sent_pack",      "_received",
                         "_received_count",   "_received_info",  "_received_init",
                         "_received_unpack",  "_has_fd"});
}

}  // namespace

std::string messages_header(const DbcNode& node, const std::string& prefix) {
    if (snake_case(prefix) != prefix || prefix.front() < 'a') {
        throw InputError{{"--prefix"},
                         fmt::format("{} cannot begin a name; use small letters, digits and \"_\", "
                                     "as in body_can",
                                     quote(prefix))};
    }
    CNames names;
    claim_template_names(prefix, names);
    const auto codes_of = [&](const std::vector<MessageInfo>& messages) {
        std::vector<MessageCode> codes;
        codes.reserve(messages.size());
        for (const MessageInfo& message : messages) codes.emplace_back(message, prefix, names);
        return codes;
    };
    // Messages claim their names before any label can.
    const std::vector<MessageCode> sent_codes = codes_of(node.sent);
    const std::vector<MessageCode> received_codes = codes_of(node.received);
    const MessageList sent = list_of(sent_codes, prefix, names);
    const MessageList received = list_of(received_codes, prefix, names);
    return fill_template(
        read_template("dbc/messages.h.in"),
        {{"prefix", prefix},
         {"PREFIX", upper_case(prefix)},
         {"ABOUT", c_comment("The messages that node " + node.name + " sends and receives.")},
         {"HAS_FD", node.has_fd() ? "1" : "0"},
         {"MESSAGES", sent.code + received.code},
         {"SENT_INDICES", sent.indices},
         {"SENT_ROWS", sent.rows},
         {"SENT_MEMBERS", sent.members},
         {"SENT_INITS", sent.inits},
         {"SENT_PAGES", sent.pages},
         {"SENT_PACKS", sent.packs},
         {"RECEIVED_INDICES", received.indices},
         {"RECEIVED_ROWS", received.rows},
         {"RECEIVED_MEMBERS", received.members},
         {"RECEIVED_INITS", received.inits},
         {"RECEIVED_UNPACKS", received.unpacks}});
}

}  // namespace liftbench::cli
