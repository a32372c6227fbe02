#pragma once

#include <array>
#include <cstdint>
#include <span>

struct uc_struct;

namespace liftbench::emulator {

/// The core's registers, numbered as gdb is told them.
enum class CpuRegister : std::uint8_t {
    r0,
    r1,
    r2,
    r3,
    r4,
    r5,
    r6,
    r7,
    r8,
    r9,
    r10,
    r11,
    r12,
    sp,
    lr,
    pc,
    xpsr,
    msp,
    psp,
    primask,
    basepri,
    faultmask,
    control,
};

/// Owns an instance of Unicorn, and reaches its registers.
class Engine {
public:
    /// R0 to R12, SP, LR and xPSR.
    using Registers = std::array<std::uint32_t, 16>;
    /// What an exception stacks: R0 to R3, R12, LR, PC and xPSR.
    using Frame = std::array<std::uint32_t, 8>;

    /// S0 to S31, and FPSCR.
    using FloatRegisters = std::array<std::uint32_t, 33>;

    /// Makes a Cortex-M4F, or else a Cortex-M3.
    explicit Engine(bool has_fpu);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    uc_struct* handle() const { return handle_; }

    /// To Unicorn all memory is read-only, and a hook does the stores. Unicorn itself would search
    /// for translated code at each store, which takes ten times as long.
    void map(std::uint32_t address, std::span<std::uint8_t> bytes);
    void add_hook(int type, void* callback, void* data);
    void forget_code(std::uint32_t begin, std::uint32_t end);

    std::uint32_t get(CpuRegister which) const;
    std::uint32_t get(unsigned number) const { return get(static_cast<CpuRegister>(number)); }
    void set(CpuRegister which, std::uint32_t value);
    Registers registers() const;
    void set_registers(const Registers& values);

    FloatRegisters floats() const;
    void set_floats(const FloatRegisters& values);

    /// These two leave out the PC.
    Frame frame() const;
    void set_frame(const Frame& values);

    /// Throws for an error of Unicorn's.
    static void check(int error);

private:
    uc_struct* handle_ = nullptr;
};

}  // namespace liftbench::emulator
