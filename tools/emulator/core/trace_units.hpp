#pragma once

#include <liftbench/can_db/core/slcan.hpp>

#include "emulator/core/system_control.hpp"

namespace liftbench::emulator {

/// The DWT, of which only CYCCNT counts. It goes on while the core sleeps.
class CycleCounter final : public Peripheral {
public:
    CycleCounter(Chip& chip, SystemControl& system);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void advance() override;

private:
    bool counts() const;

    const SystemControl& system_;
    Ticks counted_until_ = 0;
};

/// The ITM as a probe leaves it, with port 0 enabled. That port's text is the node's output.
class TraceOutput final : public Peripheral {
public:
    explicit TraceOutput(Chip& chip);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override {
        return merged(has_register(byte_offset) ? reg(byte_offset) : 0, byte_offset, size, value);
    }
    void reset() override;

private:
    LineSplitter<4096> lines_;
};

}  // namespace liftbench::emulator
