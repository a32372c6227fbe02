#pragma once

#include <algorithm>
#include <deque>
#include <string>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// The far end of a board's serial port, 8N1.
struct SerialLine {
    enum class Use : std::uint8_t {
        fixed,    ///< only what the board's own port sends at `baud` gets through
        wires,    ///< so it is for wires, but other text is printed from any USART at any rate
        console,  ///< text is printed likewise, and input reaches a USART that listens, at its rate
    };

    struct Arrival {
        Time time;
        char byte;
    };

    /// Queues bytes, which then arrive one after the other.
    void send(std::string_view bytes, Time now) {
        constexpr int bits_in_a_byte = 10;
        for (const char byte : bytes) {
            const Time start = to_board.empty() ? now : std::max(now, to_board.back().time);
            to_board.push_back({start + Duration{1s} * bits_in_a_byte / baud, byte});
        }
        if (receiver != nullptr) receiver->changed();
    }

    Use use = Use::fixed;
    std::uint32_t baud = 0;
    std::string usart;  ///< the name of the board's own port, which is on these pins
    Pin transmit;
    Pin receive;

    Peripheral* receiver = nullptr;
    bool receiver_listens = false;
    std::string from_board;
    std::deque<Arrival> to_board;
};

}  // namespace liftbench::emulator
