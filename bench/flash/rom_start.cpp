#include <array>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

#include <liftbench/bench/flash/rom_start.hpp>

namespace liftbench::bench {

RomStart::RomStart(const std::filesystem::path& port)
    : port_{open(port.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)} {
    if (port_ && tcgetattr(port_.get(), &before_) != 0) port_ = {};
    if (!port_) return;
    termios settings = before_;
    cfmakeraw(&settings);
    cfsetspeed(&settings, B115200);
    settings.c_cflag = (settings.c_cflag | PARENB | CLOCAL) & ~tcflag_t{PARODD};
    tcsetattr(port_.get(), TCSANOW, &settings);  // a pty takes all but the parity
}

RomStart::~RomStart() {
    if (port_) tcsetattr(port_.get(), TCSANOW, &before_);
}

// The parts are the byte that sets the baud rate, the command, and the address with its checksum.
bool RomStart::go_on() {
    using namespace std::string_view_literals;
    constexpr std::array parts{"\x7F"sv, "\x21\xDE"sv, "\x08\0\0\0\x08"sv};
    if (!port_ || parts_sent_ == parts.size()) return false;
    const std::string_view part = parts.at(parts_sent_++);
    return ::write(port_.get(), part.data(), part.size()) == std::ssize(part);
}

}  // namespace liftbench::bench
