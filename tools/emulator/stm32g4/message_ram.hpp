#pragma once

#include <bitset>

#include <liftbench/can_db/core/bus_frame.hpp>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator::stm32g4 {

/// The RAM that holds the filters and frames of the three FDCANs. It outlasts a reset.
class MessageRam final : public Peripheral {
public:
    static constexpr std::uint32_t base = 0x4000A400;

    // Each controller has a part of its own, with a fixed layout. These count words.
    static constexpr unsigned standard_filters = 0, standard_count = 28;
    static constexpr unsigned extended_filters = 28, extended_count = 8;
    static constexpr unsigned fifo0 = 44, fifo1 = 98, events = 152, tx_buffers = 158;
    static constexpr unsigned element_size = 18, part_size = 212, word_count = 3 * part_size;

    explicit MessageRam(Chip& chip) : Peripheral{chip} {}

    std::optional<std::uint32_t> peek(std::uint32_t offset) override {
        return words.at(offset / 4);
    }
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    void lose_power() override;

    /// The frame in the Tx element that begins at this word.
    BusFrame frame_at(unsigned word) const;
    /// Writes the header of an Rx or a Tx event element. `more` has the other bits of its second
    /// word.
    void put_header(unsigned word, const BusFrame& frame, std::uint32_t more);
    void put_data(unsigned word, const BusFrame& frame);

    std::array<std::uint32_t, word_count> words{};
    std::bitset<word_count> written;  ///< by the firmware, since the power came
};

}  // namespace liftbench::emulator::stm32g4
