#include <iterator>

#include <fmt/compile.h>

#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/host/transfers/uds_names.hpp>

namespace liftbench::bench {

using namespace std::string_view_literals;

namespace {

/// A JSON string, of text that is already `printable`.
void append_quoted(std::string& out, std::string_view text) {
    out += '"';
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '\t') out += '\\';
        out += c == '\t' ? 't' : c;
    }
    out += '"';
}

void append_time(std::string& out, const LogFrame& frame) {
    out += R"({"time_s":)"sv;
    if (frame.timed) {
        append_seconds(out, frame.time);
    } else {
        out += "null";
    }
}

}  // namespace

const std::vector<std::string>& FrameJson::keys_of(const dbc::Message& message) {
    std::vector<std::string>& keys = keys_[&message];
    while (keys.size() < message.signals.size()) {
        const std::string& name = message.signals[keys.size()].name;
        append_quoted(keys.emplace_back(","), name);
        keys.back() += ':';
    }
    return keys;
}

FrameJson::Form& FrameJson::form_of(const LogFrame& frame, const dbc::Message* message) {
    const Kind kind{static_cast<const void*>(frame.channel.data()),
                    frame.id,
                    frame.length,
                    frame.fd,
                    frame.switches_bitrate,
                    frame.error_passive};
    const std::size_t mixed =
        (std::hash<const void*>{}(kind.channel) + frame.id.raw()) * 0x9E3779B1U;
    std::unique_ptr<Form>& slot = forms_[(mixed >> 20) % slots];
    if (!slot) slot = std::make_unique<Form>();
    Form& form = *slot;
    if (form.kind == kind) return form;

    form.kind = kind;
    form.after_time.clear();
    append_quoted(form.before_data = R"(,"channel":)", frame.channel);
    const auto to = std::back_inserter(form.before_data);
    fmt::format_to(to, FMT_COMPILE(R"(,"id":{},"extended":{},"remote":{},"error":{},"fd":{})"),
                   frame.id.number(), frame.id.is_extended(), frame.id.is_remote(),
                   frame.is_error(), frame.fd);
    if (frame.fd)
        fmt::format_to(to, R"(,"brs":{},"esi":{})", frame.switches_bitrate, frame.error_passive);
    fmt::format_to(to, FMT_COMPILE(R"(,"length":{},"data":")"), frame.length);

    form.after_data = R"(","message":)";
    if (message == nullptr) {
        form.after_data += "null";
    } else {
        append_quoted(form.after_data, message->name);
        form.keys = &keys_of(*message);
    }
    form.after_data += R"(,"signals":{)";
    return form;
}

/// Appends the signals' values, and then any labels, and any that are missing.
void FrameJson::append_members(std::string& out, const std::vector<std::string>& keys,
                               const dbc::Message& message, dbc::Bytes data) {
    labels_.clear();
    missing_.clear();
    std::size_t comma = 0;
    for (std::size_t i = 0; i < message.signals.size(); ++i) {
        const dbc::Signal& signal = message.signals[i];
        const std::string_view key = keys[i];
        const dbc::Presence state = presence(message, signal, data);
        if (state == dbc::Presence::missing) missing_ += key.substr(0, key.size() - 1);
        if (state != dbc::Presence::present) continue;
        append_value(out += key.substr(1 - comma), signal, data, dbc::Digits::json);
        comma = 1;
        if (const std::string* words = label(signal, data)) append_quoted(labels_ += key, *words);
    }
    if (!labels_.empty()) (out += R"(},"labels":{)"sv).append(labels_, 1);
    if (missing_.empty() && data.size() >= message.length) {
        out += "}}\n"sv;
        return;
    }
    (out += R"(},"short":true,"missing":[)").append(missing_, missing_.empty() ? 0 : 1) += "]}\n";
}

void FrameJson::describe(Form& form, const LogFrame& frame, const dbc::Message* message) {
    form.data = frame.data;
    std::string& out = form.after_time = form.before_data;
    append_hex(out, frame.bytes());
    out += form.after_data;
    if (message != nullptr && frame.is_data()) {
        append_members(out, *form.keys, *message, frame.bytes());
    } else if (frame.is_error()) {
        append_quoted(out += R"(},"cause":)", error_words(frame));
        out += "}\n";
    } else {
        out += "}}\n"sv;
    }
}

void FrameJson::append(std::string& out, const LogFrame& frame, const dbc::Message* message) {
    append_time(out, frame);
    Form& form = form_of(frame, message);
    if (form.after_time.empty() || form.data != frame.data) describe(form, frame, message);
    out += form.after_time;
}

void FrameJson::append(std::string& out, const Transfer& transfer, const dbc::Message* message) {
    const FrameId id = transfer.head.id;
    append_time(out, transfer.head);
    append_quoted(out += R"(,"channel":)", transfer.head.channel);
    out += fmt::format(
        R"(,"id":{},"extended":{},"remote":false,"error":false,"fd":false,"transfer":"{}","length":{},"data":")",
        id.number(), id.is_extended(), name_of(transfer.protocol), transfer.length);
    append_hex(out, transfer.data);
    out += R"(","message":)";
    if (message != nullptr) {
        append_quoted(out, message->name);
    } else {
        out += "null";
    }
    const bool isotp = transfer.protocol == Transfer::Protocol::isotp;
    if (const std::optional<UdsMeaning> uds = isotp ? uds_meaning(transfer.data) : std::nullopt) {
        out += fmt::format(R"(,"uds":{{"service":"{}","kind":"{}")", uds->service, uds->kind);
        if (!uds->code.empty()) append_quoted(out += R"(,"code":)", uds->code);
        out += '}';
    }
    out += R"(,"signals":{)";
    if (message == nullptr || isotp) {
        out += "}}\n";
    } else {
        append_members(out, keys_of(*message), *message, transfer.data);
    }
}

}  // namespace liftbench::bench
