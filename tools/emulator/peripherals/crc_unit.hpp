#pragma once

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// A CRC, highest bit first and with no final XOR. The STM32F1's takes whole words for CRC-32. A
/// programmable one has any polynomial, start and reflection, and takes bytes too.
class CrcUnit final : public Peripheral {
public:
    CrcUnit(Chip& chip, bool programmable);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;

private:
    unsigned width() const;
    void add(std::uint32_t value, unsigned bits);

    bool programmable_;
    unsigned write_size_ = 4;  // of the write that comes next
};

}  // namespace liftbench::emulator
