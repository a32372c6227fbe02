#include <array>

#include <fmt/compile.h>

#include <liftbench/can_db/host/candump.hpp>

namespace liftbench {
namespace {

char* write_id(char* out, FrameId id) {
    return id.is_extended() ? fmt::format_to(out, FMT_COMPILE("{:08X}"), id.number())
                            : fmt::format_to(out, FMT_COMPILE("{:03X}"), id.number());
}

}  // namespace

std::string hex_id(FrameId id) {
    std::array<char, 8> text{};
    return {text.data(), write_id(text.data(), id)};
}

void append_candump_line(std::string& log, Time time, std::string_view interface,
                         const Frame& frame) {
    std::array<char, 32> text{};
    const auto micros = std::chrono::floor<std::chrono::microseconds>(time).count();
    log.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("({:010}.{:06}) "),
                                           micros / 1'000'000, micros % 1'000'000));
    log += interface;

    char* out = text.data();
    *out++ = ' ';
    out = write_id(out, frame.id);
    *out++ = '#';
    if (frame.id.is_remote()) {
        *out++ = 'R';
        if (frame.length > 0) *out++ = static_cast<char>('0' + frame.length);
    } else {
        for (std::size_t i = 0; i < frame.length; ++i) {
            out = fmt::format_to(out, FMT_COMPILE("{:02X}"), frame.data[i]);
        }
    }
    *out++ = '\n';
    log.append(text.data(), out);
}

}  // namespace liftbench
