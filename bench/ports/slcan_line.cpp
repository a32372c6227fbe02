#include <algorithm>
#include <charconv>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <liftbench/bench/ports/slcan_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// The bit rates, by the digit of the S command. Adapters take S7 for 750 or for 800 kbit/s, so it
/// is never sent.
constexpr std::array<std::uint32_t, 9> slcan_bitrates{10'000,  20'000,  50'000, 100'000,  125'000,
                                                      250'000, 500'000, 0,      1'000'000};

constexpr Duration time_for_an_answer = 200ms;

/// CANable 2.0 and its like write an FD frame as any other, but for the letter.
bool is_fd_line(std::string_view line) {
    constexpr std::size_t shortest = 5;
    return line.size() >= shortest && line.find_first_of("dDbB") == 0 &&
           line.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

}  // namespace

SlcanLine::SlcanLine(const std::string& path, std::uint32_t baud)
    : path_{printable(path)},
      port_{open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)} {
    if (!port_) {
        throw InputError{
            {path_},
            fmt::format(
                "{}; {}", std::strerror(errno),
                errno == EACCES
                    ? "join its group, as with `sudo adduser $USER dialout`, and log in again"
                    : "plug it in, and look in /dev/serial/by-id for its name")};
    }
    if (flock(port_.get(), LOCK_EX | LOCK_NB) != 0)
        throw InputError{{path_}, "another program or node is using this port"};
    // slcand takes no lock, but gives the port another line discipline.
    if (int discipline = N_TTY;
        ioctl(port_.get(), TIOCGETD, &discipline) == 0 && discipline != N_TTY)
        throw InputError{{path_},
                         "a program such as slcand is using this port; stop it, or name its "
                         "interface, such as slcan0"};
    termios settings{};
    if (tcgetattr(port_.get(), &settings) != 0) throw InputError{{path_}, "this is no serial port"};
    cfmakeraw(&settings);
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~tcflag_t{CSTOPB | CRTSCTS};
    settings.c_iflag &= ~tcflag_t{IXOFF};
    if (cfsetspeed(&settings, baud) != 0 || tcsetattr(port_.get(), TCSANOW, &settings) != 0)
        throw InputError{
            {path_}, fmt::format("cannot set {} baud; choose a usual rate, such as 460800", baud)};
    tcflush(port_.get(), TCIOFLUSH);
}

// Closing a port waits for its output, which a stuck adapter never takes.
SlcanLine::~SlcanLine() {
    if (channel_open_ && !gone_) accepts("C");
    tcflush(port_.get(), TCOFLUSH);
}

void SlcanLine::open_channel(std::uint32_t bitrate) {
    const auto* rate = std::ranges::find(slcan_bitrates, bitrate);
    if (rate == slcan_bitrates.end()) {
        throw InputError{{path_},
                         fmt::format("SLCAN has no {} bit/s that all adapters agree on; choose 10, "
                                     "20, 50, 100, 125, 250, 500 or 1000 kbit/s",
                                     bitrate)};
    }
    // These two commands end any half-sent command and close the channel. They fail if there is no
    // need for them.
    accepts("");
    accepts("C");
    for (const std::string& command :
         {fmt::format("S{}", rate - slcan_bitrates.begin()), std::string{"O"}}) {
        if (!accepts(command))
            throw InputError{
                {path_},
                fmt::format(
                    "the adapter refused the command {}; plug it in again, or try another bit rate",
                    command)};
    }
    channel_open_ = true;
}

bool SlcanLine::accepts(const std::string& command) {
    unwritten_ += command + '\r';
    flush();
    const auto deadline = std::chrono::steady_clock::now() + time_for_an_answer;
    // Frames may come between, so success is a return with nothing before it.
    for (char last = '\r'; !gone_ && await_input(deadline);) {
        char byte = 0;
        if (::read(port_.get(), &byte, 1) != 1) break;
        if (byte == '\a' || (byte == '\r' && last == '\r')) return byte == '\r';
        last = byte;
    }
    return true;
}

bool SlcanLine::await_input(std::chrono::steady_clock::time_point deadline) const {
    const auto left = (deadline - std::chrono::steady_clock::now()) / 1ms;
    pollfd input{port_.get(), POLLIN};
    return left > 0 && poll(&input, 1, static_cast<int>(left)) > 0;
}

std::optional<int> SlcanLine::ask_number() {
    std::optional<int> number;
    on_text = [&](std::string_view line) {
        if (line.size() == 5 && line[0] == 'N')
            std::from_chars(&line[1], &line[1] + 4, number.emplace(), 16);
    };
    unwritten_ += "\rN\r";
    flush();
    for (const auto deadline = std::chrono::steady_clock::now() + 1s;
         !number && !gone_ && await_input(deadline);) {
        while (read()) {
        }
    }
    on_text = nullptr;
    return number;
}

bool SlcanLine::fill() {
    input_.resize(1024);
    const ssize_t size = ::read(port_.get(), input_.data(), input_.size());
    gone_ = gone_ || size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    input_.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    taken_ = 0;
    return size > 0;
}

// A flood of text must not keep the caller for ever.
std::optional<FrameDevice::Received> SlcanLine::read() {
    for (int reads = 0; taken_ < input_.size() || (reads++ < 8 && fill());) {
        const std::optional<std::string_view> line = lines_.feed(input_[taken_++]);
        if (line && all_text_) on_text(*line);
        if (!line || all_text_) continue;
        if (const std::optional<Frame> frame = parse_slcan(*line))
            return Received{BusFrame::from(*frame)};
        if (*line == "\a") {
            refusals_ += channel_open_ ? 1 : 0;
        } else if (channel_open_ && is_fd_line(*line)) {
            ++fd_frames_;
        } else if (on_text && lower(*line) != "z") {
            on_text(*line);
        }
    }
    return std::nullopt;
}

bool SlcanLine::flush() {
    if (unwritten_.empty()) return true;
    const ssize_t size = ::write(port_.get(), unwritten_.data(), unwritten_.size());
    gone_ = gone_ || (size < 0 && errno != EAGAIN && errno != EINTR);
    unwritten_.erase(0, static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return unwritten_.empty();
}

bool SlcanLine::write_text(std::string_view text) {
    unwritten_ += text;
    return flush();
}

FrameDevice::WriteResult SlcanLine::write(const BusFrame& frame) {
    if (!flush()) return gone_ ? WriteResult::link_down : WriteResult::queue_full;
    unwritten_ = SlcanText{frame.classic()}.view();
    flush();
    return gone_ ? WriteResult::link_down : WriteResult::written;
}

}  // namespace liftbench::bench
