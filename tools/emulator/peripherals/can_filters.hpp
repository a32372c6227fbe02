#pragma once

#include <array>

#include <liftbench/can_db/core/frame.hpp>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// An ID as in CAN_RIxR, and in a filter of 32 bits.
constexpr std::uint32_t id_word(FrameId id) {
    return (id.is_extended() ? id.number() << 3 | 4 : id.number() << 21) |
           as_bit(id.is_remote(), 1);
}

/// The 14 filter banks of bxCAN, at their offsets from 0x200 up.
class CanFilters {
public:
    struct Match {
        unsigned fifo = 0;
        unsigned index = 0;
    };

    explicit CanFilters(Chip& chip) : chip_{chip} {}

    std::optional<std::uint32_t> read(std::uint32_t offset);
    bool write(std::uint32_t offset, std::uint32_t value);

    bool initialising() const { return has_bit(master_, 0); }
    bool any_active() const { return active_ != 0; }
    std::optional<Match> match(FrameId id) const;

    void reset() {
        master_ = master_at_reset;
        lists_ = wide_ = second_fifo_ = active_ = 0;
    }

private:
    static constexpr std::uint32_t master_at_reset = 0x2A1C0E01;
    static constexpr unsigned banks = 14;

    std::uint32_t* find(std::uint32_t offset);
    std::optional<unsigned> match_in_bank(unsigned bank, std::uint32_t word) const;

    Chip& chip_;
    std::uint32_t master_ = master_at_reset;
    std::uint32_t lists_ = 0;
    std::uint32_t wide_ = 0;
    std::uint32_t second_fifo_ = 0;
    std::uint32_t active_ = 0;
    std::array<std::uint32_t, std::size_t{2} * banks> words_ = [] {
        std::array<std::uint32_t, std::size_t{2} * banks> undefined{};
        undefined.fill(0xA5A5A5A5);
        return undefined;
    }();
};

}  // namespace liftbench::emulator
