#include "emulator/core/engine.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>
#include <unicorn/unicorn.h>

namespace liftbench::emulator {
namespace {

constexpr std::array<int, 23> unicorn_names{
    UC_ARM_REG_R0,      UC_ARM_REG_R1,        UC_ARM_REG_R2,     UC_ARM_REG_R3,  UC_ARM_REG_R4,
    UC_ARM_REG_R5,      UC_ARM_REG_R6,        UC_ARM_REG_R7,     UC_ARM_REG_R8,  UC_ARM_REG_R9,
    UC_ARM_REG_R10,     UC_ARM_REG_R11,       UC_ARM_REG_R12,    UC_ARM_REG_SP,  UC_ARM_REG_LR,
    UC_ARM_REG_PC,      UC_ARM_REG_XPSR,      UC_ARM_REG_MSP,    UC_ARM_REG_PSP, UC_ARM_REG_PRIMASK,
    UC_ARM_REG_BASEPRI, UC_ARM_REG_FAULTMASK, UC_ARM_REG_CONTROL};

/// A write by xPSR's own name would leave the GE flags as they are.
constexpr int name_to_write(int name) {
    return name == UC_ARM_REG_XPSR ? UC_ARM_REG_XPSR_NZCVQG : name;
}

/// Some registers, each with its place in an array of values.
template <std::size_t Count>
struct Batch {
    Batch(const std::array<std::pair<std::size_t, std::size_t>, Count>& numbers_and_places,
          std::uint32_t* values) {
        for (std::size_t i = 0; i < Count; ++i) {
            names[i] = unicorn_names[numbers_and_places[i].first];
            places[i] = values + numbers_and_places[i].second;
        }
    }

    void read(uc_engine* engine) { uc_reg_read_batch(engine, names.data(), places.data(), Count); }
    void write(uc_engine* engine) {
        std::ranges::transform(names, names.begin(), name_to_write);
        uc_reg_write_batch(engine, names.data(), places.data(), Count);
    }

    std::array<int, Count> names{};
    std::array<void*, Count> places{};
};

// xPSR comes first, since writing it may choose the other stack pointer.
constexpr auto all_registers = [] {
    std::array<std::pair<std::size_t, std::size_t>, 16> all{{{16, 15}}};
    for (std::size_t i = 0; i < 15; ++i) all[i + 1] = {i, i};
    return all;
}();
constexpr std::array<std::pair<std::size_t, std::size_t>, 7> stacked_registers{
    {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {12, 4}, {14, 5}, {16, 7}}};

int float_name(std::size_t place) {
    return place < 32 ? UC_ARM_REG_S0 + static_cast<int>(place) : UC_ARM_REG_FPSCR;
}

/// Unicorn goes on translating code for the old mode after a write to xPSR, but not after one to
/// the flags alone.
void notice_mode(uc_engine* engine, std::uint32_t xpsr) {
    uc_reg_write(engine, UC_ARM_REG_APSR_NZCV, &xpsr);
}

}  // namespace

void Engine::check(int error) {
    if (error == UC_ERR_OK) return;
    throw std::runtime_error{fmt::format("Unicorn: {}", uc_strerror(static_cast<uc_err>(error)))};
}

Engine::Engine(bool has_fpu) {
    // UC_MODE_MCLASS would force a Cortex-M33.
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &handle_));
    // NOLINTBEGIN(*EnumCastOutOfRange): Unicorn packs its arguments into the enum
    check(uc_ctl_set_cpu_model(handle_, has_fpu ? UC_CPU_ARM_CORTEX_M4 : UC_CPU_ARM_CORTEX_M3));
    check(uc_ctl_exits_enable(handle_));  // with no exits, so that no run has to set one up
    // NOLINTEND(*EnumCastOutOfRange)
}

Engine::~Engine() { uc_close(handle_); }

void Engine::map(std::uint32_t address, std::span<std::uint8_t> bytes) {
    check(uc_mem_map_ptr(handle_, address, bytes.size(), UC_PROT_ALL, bytes.data()));
    check(uc_mem_protect(handle_, address, bytes.size(), UC_PROT_READ | UC_PROT_EXEC));
}

void Engine::add_hook(int type, void* callback, void* data) {
    uc_hook hook = 0;
    check(uc_hook_add(handle_, &hook, type, callback, data, 1, 0));
}

void Engine::forget_code(std::uint32_t begin, std::uint32_t end) {
    // NOLINTNEXTLINE(*EnumCastOutOfRange): Unicorn packs its arguments into the enum
    uc_ctl_remove_cache(handle_, std::uint64_t{begin}, std::uint64_t{end});
}

std::uint32_t Engine::get(CpuRegister which) const {
    std::uint32_t value = 0;
    uc_reg_read(handle_, unicorn_names[static_cast<std::size_t>(which)], &value);
    return value;
}

void Engine::set(CpuRegister which, std::uint32_t value) {
    uc_reg_write(handle_, name_to_write(unicorn_names[static_cast<std::size_t>(which)]), &value);
    if (which == CpuRegister::xpsr) notice_mode(handle_, value);
}

Engine::Registers Engine::registers() const {
    Registers values{};
    Batch{all_registers, values.data()}.read(handle_);
    return values;
}

void Engine::set_registers(const Registers& values) {
    Registers copy = values;
    Batch{all_registers, copy.data()}.write(handle_);
}

Engine::FloatRegisters Engine::floats() const {
    FloatRegisters values{};
    for (std::size_t i = 0; i < values.size(); ++i) uc_reg_read(handle_, float_name(i), &values[i]);
    return values;
}

void Engine::set_floats(const FloatRegisters& values) {
    for (std::size_t i = 0; i < values.size(); ++i)
        uc_reg_write(handle_, float_name(i), &values[i]);
}

Engine::Frame Engine::frame() const {
    Frame values{};
    Batch{stacked_registers, values.data()}.read(handle_);
    return values;
}

void Engine::set_frame(const Frame& values) {
    Frame copy = values;
    Batch{stacked_registers, copy.data()}.write(handle_);
    notice_mode(handle_, values.back());
}

}  // namespace liftbench::emulator
