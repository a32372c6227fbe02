#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <linux/serial.h>
#include <sys/ioctl.h>

#include <liftbench/bench/ports/slcan_adapter.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// USB adapters ignore the baud rate, and a UART needs about this much for a busy bus.
constexpr std::uint32_t slcan_baud = 3'000'000;

/// The bit rates, by the digit of the S command. Adapters take S7 for 750 or for 800 kbit/s, so it
/// is never sent.
constexpr std::array<std::uint32_t, 9> slcan_bitrates{10'000,  20'000,  50'000, 100'000,  125'000,
                                                      250'000, 500'000, 0,      1'000'000};

constexpr Duration status_period = 100ms;
constexpr Duration time_to_close = 200ms;

/// USBtin's controller leaves bus-off by itself, and a status within this time shows that.
constexpr Duration usbtin_recovery_time = 3 * status_period;

constexpr std::string_view bell = "\a";

// The status flags of the command F.
constexpr unsigned overrun_flags = 0x01 | 0x08;  // in the adapter's queue, or its controller's
constexpr unsigned warning_flag = 0x04;
constexpr unsigned passive_flag = 0x20;
constexpr unsigned bus_error_flag = 0x80;  // USBtin sets it only in bus-off

// USBtin's own commands.
constexpr const char* stop_reports = "f0";
constexpr const char* report_each_change = "f1";
constexpr const char* clear_overruns = "f2";
constexpr const char* no_command = "fF";

std::optional<unsigned> flags_in(std::string_view line) {
    unsigned flags = 0;
    if (line.size() != 3 || line[0] != 'F' ||
        std::from_chars(&line[1], line.end(), flags, 16).ptr != line.end())
        return std::nullopt;
    return flags;
}

/// CANable 2.0 and its like write an FD frame as any other, but for the letter.
bool is_fd_line(std::string_view line) {
    constexpr std::size_t shortest = 5;
    return line.size() >= shortest && line.find_first_of("dDbB") == 0 &&
           line.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

/// The flags do not say which error count is high, so this names both.
std::uint8_t problem_bits(ControllerState state) {
    switch (state) {
    case ControllerState::active: return CAN_ERR_CRTL_ACTIVE;
    case ControllerState::warning: return CAN_ERR_CRTL_RX_WARNING | CAN_ERR_CRTL_TX_WARNING;
    case ControllerState::passive: return CAN_ERR_CRTL_RX_PASSIVE | CAN_ERR_CRTL_TX_PASSIVE;
    case ControllerState::bus_off: break;
    }
    return 0;
}

/// An FTDI chip otherwise holds answers back for up to 16 ms. Other ports ignore or refuse this.
void ask_for_low_latency(int port) {
    serial_struct settings{};
    if (ioctl(port, TIOCGSERIAL, &settings) != 0) return;
    settings.flags |= static_cast<int>(ASYNC_LOW_LATENCY);
    ioctl(port, TIOCSSERIAL, &settings);
}

}  // namespace

SlcanAdapter::SlcanAdapter(const std::string& path)
    : path_{printable(path)}, line_{path, slcan_baud} {
    ask_for_low_latency(line_.descriptor());
}

// Closing the port throws away what the adapter has not read yet, so each command is waited for.
SlcanAdapter::~SlcanAdapter() {
    if (!channel_open_ || line_.gone()) return;
    if (is_usbtin_) ask(stop_reports, time_to_close);
    ask("C", time_to_close);
}

void SlcanAdapter::open_channel(std::uint32_t bitrate, Duration patience) {
    const auto* rate = std::ranges::find(slcan_bitrates, bitrate);
    if (rate == slcan_bitrates.end()) {
        throw InputError{{path_},
                         fmt::format("SLCAN has no {} bit/s that all adapters agree on; choose 10, "
                                     "20, 50, 100, 125, 250, 500 or 1000 kbit/s",
                                     bitrate)};
    }
    // These two commands end any half-sent command and close the channel. They fail if there is no
    // need for them.
    ask("", patience);
    ask("C", patience);
    insist(fmt::format("S{}", rate - slcan_bitrates.begin()), patience);
    insist("O", patience);
    channel_open_ = true;
    if (!answers_commands_) return window_.expect_no_answers();
    // Some firmware agrees to anything, even to a command that does not exist.
    is_usbtin_ = ask(clear_overruns, patience) == "" && ask(no_command, patience) == bell &&
                 ask(report_each_change, patience) == "";
    if (is_usbtin_) window_.expect_answers();
    flags_ = flags_in(ask("F", patience).value_or(""));
}

void SlcanAdapter::insist(const std::string& command, Duration patience) {
    const std::optional<std::string> answer = ask(command, patience);
    answers_commands_ = answers_commands_ || answer.has_value();
    if (answer != bell) return;
    throw InputError{
        {path_},
        fmt::format("the adapter refused the command {}; plug it in again, or try another bit rate",
                    command)};
}

std::optional<std::string> SlcanAdapter::ask(const std::string& command, Duration patience) {
    line_.write_text(command + '\r');
    const auto deadline = std::chrono::steady_clock::now() + patience;
    do {
        int reads_left = SlcanLine::most_reads;
        while (const std::optional<std::string_view> line = line_.next_line(reads_left)) {
            if (line->empty() || line == bell || (command == "F" && flags_in(*line)))
                return std::string{*line};
        }
    } while (line_.await_input(deadline));
    return std::nullopt;
}

std::optional<FrameDevice::Received> SlcanAdapter::read() {
    int reads_left = SlcanLine::most_reads;
    while (const std::optional<std::string_view> line = line_.next_line(reads_left)) {
        if (std::optional<Received> received = take_line(*line)) return received;
    }
    return std::nullopt;
}

std::optional<FrameDevice::Received> SlcanAdapter::take_line(std::string_view line) {
    if (const std::optional<Frame> frame = parse_slcan(line))
        return Received{BusFrame::from(*frame)};
    if (const std::optional<unsigned> flags = flags_in(line)) return take_flags(*flags);
    if (line == bell) {
        if (const std::optional<BusFrame> frame = window_.refused())
            return Received{.frame = *frame, .refused = true};
    } else if (line == "z" || line == "Z") {
        answers_with_z_ = true;
        window_.taken();
    } else if (line.empty()) {
        if (!answers_with_z_ && !is_usbtin_) window_.taken();
    } else if (is_fd_line(line)) {
        ++fd_frames_;
    }
    return std::nullopt;
}

/// The error frame that a driver would make of the change, if there is any.
std::optional<FrameDevice::Received> SlcanAdapter::take_flags(unsigned flags) {
    const ControllerState before = state();
    const unsigned raised = flags & ~flags_.value_or(0);
    flags_ = flags;
    canid_t classes = 0;
    BusFrame frame{.length = CAN_ERR_DLC};
    if (state() != before) {
        frame.data[1] = problem_bits(state());
        if (state() == ControllerState::bus_off) classes |= CAN_ERR_BUSOFF;
    }
    if ((raised & overrun_flags) != 0) {
        ++overruns_;
        frame.data[1] |= CAN_ERR_CRTL_RX_OVERFLOW;
    }
    if ((flags & overrun_flags) != 0 && is_usbtin_)
        line_.write_text(fmt::format("{}\r", clear_overruns));
    if ((raised & bus_error_flag) != 0 && !is_usbtin_) classes |= CAN_ERR_BUSERROR;
    if (frame.data[1] != 0) classes |= CAN_ERR_CRTL;
    if (classes == 0) return std::nullopt;
    frame.id = FrameId::from_raw(classes);
    return Received{.frame = frame, .error_frame = true};
}

ControllerState SlcanAdapter::state() const {
    const unsigned flags = flags_.value_or(0);
    if (is_usbtin_ && (flags & bus_error_flag) != 0) return ControllerState::bus_off;
    if ((flags & passive_flag) != 0) return ControllerState::passive;
    return (flags & warning_flag) != 0 ? ControllerState::warning : ControllerState::active;
}

FrameDevice::WriteResult SlcanAdapter::write(const BusFrame& frame) {
    if (!line_.gone() && !window_.has_room_for(frame)) return WriteResult::queue_full;
    const WriteResult result = line_.write(frame);
    if (result == WriteResult::written) window_.sent(frame);
    return result;
}

// An overrun flag that stays set hides the next overrun.
AdapterReports SlcanAdapter::reports() const {
    return {.full_queue = window_.knows_losses(),
            .overruns = flags_ && (*flags_ & overrun_flags) == 0,
            .bus_errors = flags_.has_value()};
}

Duration SlcanAdapter::recovery_time() const {
    return is_usbtin_ ? usbtin_recovery_time : Duration{0};
}

bool SlcanAdapter::restart() { return line_.write_text("C\rO\r"); }

// Answers are awaited by the wall clock, since a run's clock leaps when the bench catches up.
void SlcanAdapter::supervise(Time now) {
    if (!line_.has_input()) window_.supervise(std::chrono::steady_clock::now().time_since_epoch());
    if (!flags_ || now < next_poll_) return;
    next_poll_ = now + status_period;
    line_.write_text("F\r");
}

// CANable 2.0 stays bus-off until its channel is opened again, and says nothing of it.
bool SlcanAdapter::has_gone_deaf(Duration before, Duration after) {
    return !hears_a_frame(before) && restart() && hears_a_frame(after);
}

bool SlcanAdapter::hears_a_frame(Duration patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    do {
        while (const std::optional<Received> received = read()) {
            if (!received->error_frame && !received->refused) return true;
        }
    } while (line_.await_input(deadline));
    return false;
}

}  // namespace liftbench::bench
