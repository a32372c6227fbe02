#pragma once

// The chip's model takes its numbers from RM0008 on its own, and shares no definition of a
// register with the firmware that it judges.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::emulator {

constexpr bool has_bit(std::uint32_t value, unsigned position) {
    return (value >> position & 1U) != 0;
}

constexpr std::uint32_t as_bit(bool flag, unsigned position) {
    return static_cast<std::uint32_t>(flag) << position;
}

/// What the parts of a chip share.
class Chip {
public:
    virtual Time now() const = 0;

    /// The firmware did something that silicon takes in silence, and that cannot be meant. The
    /// chip goes on as silicon would.
    virtual void note(const std::string& text) = 0;

    /// Like `note`, for a state that no single instruction is to blame for.
    virtual void note_state(const std::string& text) = 0;

    /// What follows is a fault or undefined on silicon. The chip stops.
    virtual void fail(const std::string& text) = 0;

    /// Silicon may well go on, but this model cannot follow it. The chip stops, and the firmware is
    /// not to blame.
    virtual void not_modelled(const std::string& what) = 0;

protected:
    ~Chip() = default;
};

/// A block of 32-bit registers.
class Peripheral {
public:
    /// `read` gives nothing, and `write` false, for a register that is not modelled.
    virtual std::optional<std::uint32_t> read(std::uint32_t offset) = 0;
    virtual bool write(std::uint32_t offset, std::uint32_t value) = 0;

protected:
    ~Peripheral() = default;
};

/// Registers that set-up code writes, and that have no effect while no pin changes from outside.
template <std::size_t Count>
class PlainRegisters final : public Peripheral {
public:
    std::optional<std::uint32_t> read(std::uint32_t offset) override {
        return offset / 4 < Count ? std::optional{words_[offset / 4]} : std::nullopt;
    }

    bool write(std::uint32_t offset, std::uint32_t value) override {
        if (offset / 4 < Count) words_[offset / 4] = value;
        return offset / 4 < Count;
    }

private:
    std::array<std::uint32_t, Count> words_{};
};

}  // namespace liftbench::emulator
