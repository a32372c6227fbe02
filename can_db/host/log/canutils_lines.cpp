// The output of the candump in Pengutronix's canutils, which came before that of can-utils.

#include <string>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::string_view canutils_header = "interface = ";

/// `interface = can0, family = 29, type = 3, proto = 1`, and then lines such as `<0x123> [2] 11
/// 22`.
class CanutilsLines final : public LogLines {
public:
    LineKind read(std::string_view line, LogFrame& frame) override {
        const std::string text = lower(trim(line));
        if (text.starts_with(';')) return LineKind::no_frame;
        Words words{line};
        const std::string_view id = words.take();
        if (is_word(id, "interface") && words.take() == "=" && words.peek().size() > 1) {
            channel_ =
                words.peek().substr(0, words.peek().size() - (words.peek().ends_with(',') ? 1 : 0));
            return LineKind::no_frame;
        }
        if (!text.starts_with("<0x") || !id.ends_with('>'))
            refuse_word(id, "an ID such as <0x123>");
        const std::string_view digits = id.substr(3, id.size() - 4);
        frame.id = to_id(digits, 16, digits.size() > 4);
        frame.timed = false;
        frame.channel = channel_;
        const std::string_view length = words.take();
        if (length.size() != 3 || length[0] != '[' || length[2] != ']')
            refuse_word(length, "a length such as [8]");
        frame.length =
            static_cast<std::uint8_t>(number_up_to(length.substr(1, 1), 10, 8, "a length up to 8"));
        if (text.find(" remote") != std::string::npos) {
            frame.id = frame.id.as_remote();
            return LineKind::frame;
        }
        const LineKind kind = read_bytes(words, 16, frame);
        if (!words.done()) refuse_word(words.peek(), "no more bytes than its length says");
        return kind;
    }

private:
    std::string channel_ = "can0";
};

}  // namespace

std::unique_ptr<LogLines> canutils_lines(std::string_view line) {
    if (!is_word(line.substr(0, 3), "<0x") &&
        !is_word(line.substr(0, canutils_header.size()), canutils_header))
        return nullptr;
    return std::make_unique<CanutilsLines>();
}

}  // namespace liftbench
