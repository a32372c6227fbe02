#pragma once

#include <functional>
#include <random>
#include <span>
#include <vector>

#include "peripheral.hpp"

namespace liftbench::emulator {

struct FlashOperation {
    bool erase = false;
    std::uint32_t address = 0;
    std::size_t size = 0;
};

/// The flash and its controller, by PM0075.
class FlashMemory final : public Peripheral {
public:
    FlashMemory(Chip& chip, std::span<std::uint8_t> bytes) : chip_{chip}, bytes_{bytes} {}

    std::optional<std::uint32_t> read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;

    /// The core has stored to an address in flash.
    void store(std::uint32_t address, unsigned size, std::uint32_t value);

    /// Code in flash stalls until this time.
    Time busy_until() const { return busy_until_; }
    unsigned wait_states() const { return acr_ & 7; }

    /// A reset or loss of power. An operation under way leaves its bits half done, at random.
    void interrupt(std::minstd_rand& random);

    /// Called as each operation begins.
    std::function<void(const FlashOperation&)> on_operation;

private:
    void write_key(std::uint32_t value);
    void write_control(std::uint32_t value);
    void begin(const FlashOperation& operation, Duration takes);
    bool locked() const { return has_bit(cr_, 7); }

    Chip& chip_;
    std::span<std::uint8_t> bytes_;
    std::uint32_t acr_ = 0x10;
    std::uint32_t sr_ = 0;
    std::uint32_t cr_ = 0x80;
    std::uint32_t ar_ = 0;
    bool has_first_key_ = false;
    Time busy_until_{0};
    std::span<std::uint8_t> changing_;
    std::vector<std::uint8_t> before_;
};

}  // namespace liftbench::emulator
