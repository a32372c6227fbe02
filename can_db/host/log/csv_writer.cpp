#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

/// Appends a comma and a cell, as RFC 4180 has it. A spreadsheet would run some texts as formulas,
/// even in quotes, so those get an apostrophe.
void append_cell(std::string& out, std::string_view text) {
    out += ',';
    const std::size_t first = text.find_first_not_of(' ');
    const bool formula = first != std::string_view::npos &&
                         std::string_view{"=+-@\t"}.find(text[first]) != std::string_view::npos;
    if (!formula && text.find_first_of(",;\"\t") == std::string_view::npos) {
        out += text;
        return;
    }
    out += formula ? "\"'" : "\"";
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    out += '"';
}

class CsvWriter final : public LogWriter {
public:
    explicit CsvWriter(CsvRows rows) : rows_{rows} {}

    void begin(std::string& out, Time /*first*/, std::optional<Time> /*origin*/) override {
        out += rows_ == CsvRows::frames ? "time_s,channel,id,extended,type,fd,length,data,message,"
                                          "signals,brs,esi,direction\n"
                                        : "time_s,channel,id,message,signal,value,unit,label\n";
    }

    void write(std::string& out, const LogFrame& frame, const dbc::Message* message) override {
        if (rows_ == CsvRows::frames) return write_frame(out, frame, message);
        if (message != nullptr && frame.is_data())
            write_signals(out, frame, *message, frame.bytes());
    }

    void write_transfer(std::string& out, const Transfer& transfer,
                        const dbc::Message* message) override {
        if (rows_ == CsvRows::signals && message != nullptr)
            write_signals(out, transfer.head, *message, transfer.data);
    }

private:
    /// The ID has 0x, and the bytes have spaces between them, so that a spreadsheet does not see
    /// 1E5 as a number.
    static void begin_row(std::string& out, const LogFrame& frame) {
        if (frame.timed) append_seconds(out, frame.time);
        append_cell(out, frame.channel);
        (out += ",0x") += hex_id(frame.id);
    }

    void write_frame(std::string& out, const LogFrame& frame, const dbc::Message* message) {
        begin_row(out, frame);
        (out += frame.id.is_extended() ? ",1," : ",0,") += kind_of(frame);
        (out += frame.fd ? ",1," : ",0,") += std::to_string(frame.length);
        append_hex(out += ',', frame.bytes(), true);
        append_cell(out, message != nullptr ? std::string_view{message->name} : "");
        signals_.clear();
        if (message != nullptr && frame.is_data())
            append_signals(signals_, *message, frame.bytes());
        append_cell(out, signals_);
        ((out += frame.switches_bitrate ? ",1" : ",0") += frame.error_passive ? ",1" : ",0") +=
            frame.sent ? ",Tx\n" : ",Rx\n";
    }

    static void write_signals(std::string& out, const LogFrame& frame, const dbc::Message& message,
                              dbc::Bytes data) {
        for (const dbc::Signal& signal : message.signals) {
            if (presence(message, signal, data) != dbc::Presence::present) continue;
            begin_row(out, frame);
            append_cell(out, message.name);
            append_cell(out, signal.name);
            append_value(out += ',', signal, data, dbc::Digits::json);
            if (out.ends_with(",null")) out.resize(out.size() - 4);
            append_cell(out, signal.unit);
            const std::string* words = label(signal, data);
            append_cell(out, words != nullptr ? std::string_view{*words} : "");
            out += '\n';
        }
    }

    CsvRows rows_;
    std::string signals_;
};

}  // namespace

std::unique_ptr<LogWriter> csv_writer(CsvRows rows) { return std::make_unique<CsvWriter>(rows); }

}  // namespace liftbench
