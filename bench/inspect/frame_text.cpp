#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/error_frame.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/host/transfers/uds_names.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

void pad_to(std::string& out, std::size_t end) { out.resize(std::max(end, out.size() + 1), ' '); }

void append_comment(std::string& out, std::string_view owner, std::string_view comment) {
    for (comment = trim(comment); !comment.empty(); owner = {}) {
        const std::string_view line = comment.substr(0, comment.find('\n'));
        comment.remove_prefix(std::min(comment.size(), line.size() + 1));
        fmt::format_to(std::back_inserter(out), "    # {}{} {}\n", owner, owner.empty() ? ' ' : ':',
                       printable(trim(line)));
    }
}

/// Appends time, channel, ID, length and bytes.
void append_start(std::string& out, const LogFrame& frame, std::size_t length, dbc::Bytes bytes) {
    if (frame.timed) {
        const std::size_t before = out.size();
        append_seconds(out, std::chrono::floor<std::chrono::microseconds>(frame.time));
        out.insert(before, 12 - std::min<std::size_t>(12, out.size() - before), ' ');
        out.append(2, ' ');
    }
    out += frame.channel;
    const std::string id =
        frame.is_error() ? fmt::format("{:08X}", frame.id.raw()) : hex_id(frame.id);
    out.append(10 - id.size(), ' ') += id;
    ((out += "  [") += fmt::format_int{length}.c_str()) += "] ";
    const std::size_t start = out.size();
    append_hex(out, bytes, true);
    pad_to(out, start + 25);
}

void end_line(std::string& out) {
    while (out.back() == ' ') out.pop_back();
    out += '\n';
}

}  // namespace

std::string error_words(const LogFrame& frame) {
    std::string words = describe_error_frame(frame.classic());
    if ((frame.id.number() & CAN_ERR_CNT) != 0)
        words += fmt::format(", TEC {}, REC {}", frame.data[6], frame.data[7]);
    return words;
}

void append_meaning(std::string& out, const LogFrame& frame, const dbc::Message* message) {
    if (frame.is_error()) {
        (out += "error frame: ") += error_words(frame);
    } else if (frame.id.is_remote()) {
        out += "remote request";
    } else if (message != nullptr) {
        append_signals(out, *message, frame.bytes());
    }
}

void append_line(std::string& out, const LogFrame& frame, const dbc::Message* message) {
    append_start(out, frame, frame.length, frame.bytes());
    if (frame.fd) {
        out += frame.switches_bitrate ? "(FD, BRS" : "(FD";
        out += frame.error_passive ? ", ESI) " : ") ";
    }
    if (message != nullptr) (out += message->name) += "  ";
    append_meaning(out, frame, message);
    end_line(out);
}

std::string_view name_of(Transfer::Protocol protocol) {
    if (protocol == Transfer::Protocol::isotp) return "ISO-TP";
    return protocol == Transfer::Protocol::bam ? "BAM" : "RTS/CTS";
}

// The signals of a message that carries ISO-TP are those of one frame, and not of the transfer.
void append_line(std::string& out, const Transfer& transfer, const dbc::Message* message) {
    append_start(out, transfer.head, transfer.length, transfer.data);
    ((out += '(') += name_of(transfer.protocol)) += ") ";
    if (message != nullptr) (out += message->name) += "  ";
    if (transfer.protocol != Transfer::Protocol::isotp) {
        if (message != nullptr) append_signals(out, *message, transfer.data);
    } else if (const std::optional<UdsMeaning> uds = uds_meaning(transfer.data)) {
        out += fmt::format("{} {}{}{}", uds->service, uds->kind, uds->code.empty() ? "" : ": ",
                           uds->code);
    }
    end_line(out);
}

void append_comments(std::string& out, const dbc::Message& message) {
    append_comment(out, message.name, message.comment);
    for (const dbc::Signal& signal : message.signals)
        append_comment(out, signal.name, signal.comment);
}

}  // namespace liftbench::bench
