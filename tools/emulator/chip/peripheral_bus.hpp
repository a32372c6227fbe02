#pragma once

#include <unordered_map>
#include <vector>

#include "emulator/chip/exceptions.hpp"
#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// A load or a store that went to neither flash nor RAM.
struct Access {
    std::uint32_t address = 0;
    unsigned size = 4;
    std::uint32_t value = 0;
    bool is_store = false;
};

/// Addresses that a bench file has made plain memory, or a constant in each word.
struct MemoryRange {
    std::uint32_t address = 0;
    std::uint32_t size = 0;
    std::optional<std::uint32_t> constant;
};

/// Knows where each peripheral lies, when it has its next event, and which interrupts it raises.
class PeripheralBus {
public:
    struct Block {
        std::string name;
        std::uint32_t base = 0;
        std::uint32_t size = 0x400;
        Peripheral* peripheral = nullptr;  ///< null if the chip has it, and the emulator does not
        std::vector<unsigned> irqs;        ///< for each of the peripheral's interrupt lines
        std::string gate;                  ///< the register that gives it its clock
        bool clocked = true;
    };

    PeripheralBus(Chip& chip, std::vector<MemoryRange> ranges)
        : chip_{chip}, ranges_{std::move(ranges)} {}

    /// Returns the block's place. Of two blocks at one address, the first counts.
    std::size_t add(Block block);
    /// `controller` is asked again for its next event whenever a DMA request changes.
    void add_dma(Peripheral& controller) { dma_.push_back(&controller); }
    Block& block(std::size_t place) { return blocks_[place]; }
    const std::vector<Block>& blocks() const { return blocks_; }

    std::uint32_t load(std::uint32_t address, unsigned size);
    void store(std::uint32_t address, unsigned size, std::uint32_t value);

    /// What a load would give. This changes nothing and reports nothing.
    std::optional<std::uint32_t> peek(std::uint32_t address, unsigned size);

    /// Until when the access can be repeated with the same result and no effect.
    Time repeats_until(const Access& access);
    void repeat_store(const Access& access);

    void reset();
    void lose_power();

    /// Takes in what has changed. `next_event` and `lines` are as of its last call.
    void settle() {
        if (changes_ != 0) take_changes();
    }
    Time next_event() const { return next_event_; }
    ExceptionSet lines() const { return lines_; }

    /// Carries out the events that are due.
    void advance();

private:
    /// What a peripheral said when it was last asked.
    struct Slot {
        Peripheral* peripheral = nullptr;
        std::size_t block = 0;
        Time due = never;
        std::uint32_t interrupts = 0;
        std::uint32_t dma_requests = 0;
    };

    /// Where an access ends up.
    struct Target {
        std::uint32_t address = 0;  ///< behind any bit-band
        std::optional<unsigned> bit;
        const MemoryRange* range = nullptr;
        const Block* block = nullptr;

        std::uint32_t word() const { return address & ~3U; }
        std::uint32_t offset() const { return word() - block->base; }
        Peripheral* live() const {
            return block != nullptr && block->clocked ? block->peripheral : nullptr;
        }
    };

    Target find(std::uint32_t address) const;
    std::optional<std::uint32_t> word_of(const Target& target);
    static std::uint32_t part_of(std::uint32_t word, const Target& target, unsigned size);
    std::uint32_t word_to_write(const Target& target, unsigned size, std::uint32_t value);
    void note_no_clock(const Block& block);
    void refuse(const Target& target, std::optional<std::uint32_t> written);
    void take_changes();
    void gather_lines();

    Chip& chip_;
    std::vector<MemoryRange> ranges_;
    std::unordered_map<std::uint32_t, std::uint32_t> range_words_;
    std::vector<Block> blocks_;
    /// For each KB from 0x40000000: one more than its block's place, or 0.
    std::array<std::uint8_t, 256> usual_blocks_{};
    std::vector<std::size_t> other_blocks_;
    std::vector<Slot> slots_;
    std::vector<Peripheral*> dma_;

    // These have a bit for each slot.
    PeripheralSet changes_ = 0;
    PeripheralSet scheduled_ = 0;
    PeripheralSet raising_ = 0;

    Time next_event_ = never;
    ExceptionSet lines_ = 0;
};

}  // namespace liftbench::emulator
