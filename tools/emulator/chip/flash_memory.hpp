#pragma once

#include <functional>
#include <random>
#include <span>
#include <vector>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

inline constexpr std::uint32_t flash_address = 0x08000000;
inline constexpr std::uint32_t ram_address = 0x20000000;

struct FlashOperation {
    bool erase = false;
    std::uint32_t address = 0;
    std::size_t size = 0;

    bool covers(std::uint32_t byte) const { return byte - address < size; }
};

/// The cells of the flash. A chip's flash controller says what may be done to them.
class FlashMemory {
public:
    FlashMemory(Chip& chip, std::span<std::uint8_t> bytes) : chip_{chip}, bytes_{bytes} {}

    std::span<std::uint8_t> bytes() const { return bytes_; }

    /// Returns the bytes to change. They change at once, since nothing can read them before the
    /// operation is over.
    std::span<std::uint8_t> begin(const FlashOperation& operation, Duration takes);

    /// Code in flash stalls until this time.
    Time busy_until() const { return busy_until_; }
    bool busy() const { return chip_.now() < busy_until_; }

    /// A reset or loss of power. An operation under way leaves its bits half done, at random.
    void interrupt(std::minstd_rand& random);

    /// Whether an operation that was cut short has left this byte with a wrong ECC.
    bool is_torn(std::uint32_t address) const;
    bool has_torn_cells() const { return !torn_.empty(); }

    /// An operation stalls only the code in its own bank.
    bool share_a_bank(std::uint32_t one, std::uint32_t other) const {
        return one % flash_address / bank_size == other % flash_address / bank_size;
    }

    unsigned wait_states = 0;  ///< that a jump takes
    std::uint32_t bank_size = flash_address;
    bool has_ecc = false;

    /// Called as each operation begins.
    std::function<void(const FlashOperation&)> on_operation;

private:
    Chip& chip_;
    std::span<std::uint8_t> bytes_;
    Time busy_until_{0};
    std::span<std::uint8_t> changing_;
    std::vector<std::uint8_t> before_;
    FlashOperation last_;
    std::vector<FlashOperation> torn_;
};

}  // namespace liftbench::emulator
