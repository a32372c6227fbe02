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
    CsvWriter(const dbc::Database& database, CsvRows rows) : database_{database}, rows_{rows} {}

    void begin(std::string& out, Time /*first*/, std::optional<Time> /*origin*/) override {
        out += rows_ == CsvRows::frames
                   ? "time_s,channel,id,extended,type,fd,length,data,message,signals\n"
                   : "time_s,channel,id,message,signal,value,unit,label\n";
    }

    void write(std::string& out, const LogFrame& frame) override {
        const dbc::Message* message = database_.find(frame.id);
        if (rows_ == CsvRows::frames) {
            write_frame(out, frame, message);
        } else if (message != nullptr && frame.is_data()) {
            for (const dbc::Signal& signal : message->signals) {
                if (presence(*message, signal, frame.bytes()) == dbc::Presence::present)
                    write_signal(out, frame, *message, signal);
            }
        }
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
        append_hex(out += ',', frame, true);
        append_cell(out, message != nullptr ? std::string_view{message->name} : "");
        signals_.clear();
        if (message != nullptr && frame.is_data())
            append_signals(signals_, *message, frame.bytes());
        append_cell(out, signals_);
        out += '\n';
    }

    static void write_signal(std::string& out, const LogFrame& frame, const dbc::Message& message,
                             const dbc::Signal& signal) {
        begin_row(out, frame);
        append_cell(out, message.name);
        append_cell(out, signal.name);
        append_value(out += ',', signal, frame.bytes(), dbc::Digits::json);
        if (out.ends_with(",null")) out.resize(out.size() - 4);
        append_cell(out, signal.unit);
        const std::string* words = label(signal, frame.bytes());
        append_cell(out, words != nullptr ? std::string_view{*words} : "");
        out += '\n';
    }

    const dbc::Database& database_;
    CsvRows rows_;
    std::string signals_;
};

}  // namespace

std::unique_ptr<LogWriter> csv_writer(const dbc::Database& database, CsvRows rows) {
    return std::make_unique<CsvWriter>(database, rows);
}

}  // namespace liftbench
