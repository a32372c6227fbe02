#include "emulator/stm32g4/message_ram.hpp"

#include <cstring>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace element {
constexpr unsigned rtr = 29, xtd = 30, esi = 31, brs = 20, fdf = 21;
}

}  // namespace

bool MessageRam::write(std::uint32_t offset, std::uint32_t value) {
    words.at(offset / 4) = value;
    written[offset / 4] = true;
    return true;
}

std::uint32_t MessageRam::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    chip_.note("FDCAN's message RAM takes whole words only, so a narrower write spoils its word");
    return Peripheral::widen(byte_offset, size, value);
}

void MessageRam::lose_power() {
    words.fill(0xA5A5A5A5);
    written.reset();
}

// A remote frame is classic, whatever FDF says.
BusFrame MessageRam::frame_at(unsigned word) const {
    const std::uint32_t first = words.at(word);
    const std::uint32_t second = words.at(word + 1);
    const FrameId id = has_bit(first, element::xtd) ? FrameId::extended(first & 0x1FFFFFFF)
                                                    : FrameId::standard(first >> 18 & 0x7FF);
    const bool is_remote = has_bit(first, element::rtr);
    BusFrame frame{is_remote ? id.as_remote() : id, fd_lengths.at(second >> 16 & 0xF)};
    frame.fd = !is_remote && has_bit(second, element::fdf);
    frame.switches_bitrate = frame.fd && has_bit(second, element::brs);
    frame.error_passive = frame.fd && has_bit(first, element::esi);
    if (!frame.fd) frame.length = std::min<std::uint8_t>(frame.length, 8);
    std::memcpy(frame.data.data(), &words.at(word + 2), frame.bytes().size());
    return frame;
}

void MessageRam::put_header(unsigned word, const BusFrame& frame, std::uint32_t more) {
    const bool is_extended = frame.id.is_extended();
    words.at(word) =
        frame.id.number() << (is_extended ? 0 : 18) | as_bit(is_extended, element::xtd) |
        as_bit(frame.id.is_remote(), element::rtr) | as_bit(frame.error_passive, element::esi);
    words.at(word + 1) = more | static_cast<std::uint32_t>(fd_dlc(frame.length)) << 16 |
                         as_bit(frame.switches_bitrate, element::brs) |
                         as_bit(frame.fd, element::fdf);
}

// Past a frame's length the element holds whatever was there.
void MessageRam::put_data(unsigned word, const BusFrame& frame) {
    std::memcpy(&words.at(word + 2), frame.data.data(), frame.bytes().size());
}

}  // namespace liftbench::emulator::stm32g4
