#include "core.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <unicorn/unicorn.h>

namespace liftbench::emulator {
namespace {

constexpr std::uint32_t flash_address = 0x08000000;
constexpr std::uint32_t ram_address = 0x20000000;
constexpr std::uint32_t rom_address = 0x1FFFF000, rom_size = 0x800;

/// The regions of device memory: the signature, the bit-band of RAM, the peripherals with their
/// bit-band, and the core's own.
constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 4> device_regions{
    {{0x1FFFF000, 0xC00}, {0x22000000, 0xA0000}, {0x40000000, 0x04000000}, {0xE0000000, 0x100000}}};

// The numbers by which QEMU, and so Unicorn, knows its traps.
constexpr std::uint32_t trap_svc = 2, trap_prefetch = 3, trap_breakpoint = 7, trap_return = 8;

constexpr std::array<int, 8> stacked{UC_ARM_REG_R0,  UC_ARM_REG_R1, UC_ARM_REG_R2, UC_ARM_REG_R3,
                                     UC_ARM_REG_R12, UC_ARM_REG_LR, UC_ARM_REG_PC, UC_ARM_REG_XPSR};
constexpr std::uint32_t stack_was_padded = 1U << 9;
constexpr std::uint32_t thumb_state = 1U << 24;
constexpr std::int64_t stacking_cycles = 12;

constexpr std::uint16_t wfe = 0xBF20, yield_hint = 0xBF10;

void check(uc_err error) {
    if (error != UC_ERR_OK)
        throw std::runtime_error{fmt::format("Unicorn: {}", uc_strerror(error))};
}

}  // namespace

struct Core::Hooks {
    static Core& core_of(void* data) { return *static_cast<Core*>(data); }

    // The only place at which Unicorn can be stopped without running something twice.
    static void block(uc_engine* engine, std::uint64_t address, std::uint32_t size, void* data) {
        Core& core = core_of(data);
        if (core.cycles_ >= core.limit_ ||
            (core.nvic_->any_pending() && core.exception_due() != 0)) {
            core.stopped_ = true;
            uc_emu_stop(engine);
            return;
        }
        core.place_ = static_cast<std::uint32_t>(address);
        core.cycles_ += size * 3 / 4 + 2;
    }

    static void trap(uc_engine* engine, std::uint32_t number, void* data) {
        core_of(data).trap_ = number;
        uc_emu_stop(engine);
    }

    static bool bad_access(uc_engine* /*engine*/, uc_mem_type type, std::uint64_t wide_address,
                           int size, std::int64_t value, void* data) {
        Core& core = core_of(data);
        const auto address = static_cast<std::uint32_t>(wide_address);
        if (address - ram_address < core.ram_.size()) {
            if (type == UC_MEM_WRITE_PROT) {
                core.store_to_ram(address - ram_address, static_cast<unsigned>(size), value);
            } else {
                core.ram_use_ = RamUse::code_fetched;
                core.limit_ = 0;
            }
            return true;
        }
        if (type == UC_MEM_WRITE_PROT) {
            core.outside_.store_to_flash(address, static_cast<unsigned>(size),
                                         static_cast<std::uint32_t>(value));
            return true;
        }
        const bool fetch = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;
        if (fetch && address - rom_address < rom_size) {
            core.outside_.not_modelled(
                fmt::format("a jump to 0x{:08X}, in ST's ROM loader", address));
            return false;
        }
        const char* const access = type == UC_MEM_WRITE_UNMAPPED ? "write to" : "read of";
        core.outside_.fail(
            fmt::format("hard fault: a {} 0x{:08X}, where there is no {}{}",
                        fetch ? "jump to" : access, address, fetch ? "code" : "memory",
                        ram_address - address < 1024 ? "; the stack has overflowed" : ""));
        return false;
    }

    static std::uint64_t load(uc_engine* /*engine*/, std::uint64_t offset, unsigned size,
                              void* data) {
        const Region& region = *static_cast<Region*>(data);
        return region.core->outside_.load(region.base + static_cast<std::uint32_t>(offset), size);
    }

    static void store(uc_engine* /*engine*/, std::uint64_t offset, unsigned size,
                      std::uint64_t value, void* data) {
        const Region& region = *static_cast<Region*>(data);
        region.core->outside_.store(region.base + static_cast<std::uint32_t>(offset), size,
                                    static_cast<std::uint32_t>(value));
    }
};

Core::Core(Surroundings& outside, std::span<std::uint8_t> flash)
    : outside_{outside}, flash_{flash} {
    // UC_MODE_MCLASS would force a Cortex-M33.
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &engine_));
    // NOLINTBEGIN(*EnumCastOutOfRange): Unicorn packs its arguments into the enum
    check(uc_ctl_set_cpu_model(engine_, UC_CPU_ARM_CORTEX_M3));
    check(uc_ctl_exits_enable(engine_));  // with no exits, so that no run has to set one up
    // NOLINTEND(*EnumCastOutOfRange)
    for (const std::uint32_t address : {flash_address, 0U}) {
        check(uc_mem_map_ptr(engine_, address, flash.size(), UC_PROT_ALL, flash.data()));
        check(uc_mem_protect(engine_, address, flash.size(), UC_PROT_READ | UC_PROT_EXEC));
    }
    check(uc_mem_map_ptr(engine_, ram_address, ram_.size(), UC_PROT_ALL, ram_.data()));
    check(uc_mem_protect(engine_, ram_address, ram_.size(), UC_PROT_READ));
    for (std::size_t i = 0; i < regions_.size(); ++i) {
        const auto [base, size] = device_regions.at(i);
        regions_.at(i) = {this, base};
        check(uc_mmio_map(engine_, base, size, Hooks::load, &regions_.at(i), Hooks::store,
                          &regions_.at(i)));
    }
    const auto hook = [this](int type, auto* callback) {
        uc_hook handle = 0;
        check(uc_hook_add(engine_, &handle, type, reinterpret_cast<void*>(callback), this, 1, 0));
    };
    hook(UC_HOOK_BLOCK, Hooks::block);
    hook(UC_HOOK_INTR, Hooks::trap);
    hook(UC_HOOK_MEM_INVALID, Hooks::bad_access);
}

Core::~Core() { uc_close(engine_); }

std::uint32_t Core::get(int name) const {
    std::uint32_t value = 0;
    uc_reg_read(engine_, name, &value);
    return value;
}

void Core::set(int name, std::uint32_t value) { uc_reg_write(engine_, name, &value); }

std::uint32_t Core::basepri() const { return get(UC_ARM_REG_BASEPRI); }

unsigned Core::exception_due() const {
    if (get(UC_ARM_REG_PRIMASK) != 0 || get(UC_ARM_REG_FAULTMASK) != 0) return 0;
    return nvic_->preempting(basepri());
}

void Core::reset(SystemControl& nvic) {
    nvic_ = &nvic;
    sleeping_ = false;
    flash_changed(0, flash_.size());
    // Only a handler may be sure to write the special registers, and only a thread its SPSEL.
    for (const std::uint32_t exception : {2U, 0U}) {
        set(UC_ARM_REG_XPSR, thumb_state | exception);
        for (const int name :
             {UC_ARM_REG_CONTROL, UC_ARM_REG_PRIMASK, UC_ARM_REG_FAULTMASK, UC_ARM_REG_BASEPRI})
            set(name, 0);
    }
    set(UC_ARM_REG_LR, 0xFFFFFFFF);
    set(UC_ARM_REG_SP, vector(0).value_or(0) & ~3U);
    pc_ = vector(1).value_or(0);
    place_ = pc_ & ~1U;
    if (pc_ == 0xFFFFFFFF) outside_.fail("the flash is blank: it has no vector table");
}

void Core::run(std::int64_t limit) {
    cycles_ = 0;
    limit_ = limit;
    sleeping_ = false;
    stopped_ = false;
    if (const auto [begin, end] = std::exchange(changed_, {SIZE_MAX, 0}); begin < end) {
        for (const std::uint64_t address : {flash_address, 0U})
            // NOLINTNEXTLINE(*EnumCastOutOfRange): Unicorn packs its arguments into the enum
            uc_ctl_remove_cache(engine_, address + begin, address + end);
    }
    if (ram_use_ == RamUse::code_fetched) {
        ram_use_ = RamUse::code;
        uc_mem_protect(engine_, ram_address, ram_.size(), UC_PROT_ALL);
    }
    if (const unsigned exception = nvic_->any_pending() ? exception_due() : 0) enter(exception);
    if (!has_bit(pc_, 0))
        return outside_.fail(
            fmt::format("hard fault: a jump to 0x{:08X}, which lacks the Thumb bit", pc_));

    const uc_err error = uc_emu_start(engine_, pc_, 0, 0, 0);
    pc_ = get(UC_ARM_REG_PC) | 1;
    if (const std::optional<std::uint32_t> number = std::exchange(trap_, std::nullopt))
        return trap(*number);
    if (error == UC_ERR_OK) {
        sleeping_ = !stopped_;
        return;
    }
    // Unicorn stops after these two hints as if it did not know them.
    std::uint16_t last = 0;
    uc_mem_read(engine_, pc_ - 3, &last, sizeof last);
    if (error == UC_ERR_INSN_INVALID && (last == wfe || last == yield_hint) && place_ + 1 < pc_)
        return;
    // A bad access has been reported by its hook, and only the first report counts.
    if (error != UC_ERR_INSN_INVALID)
        return outside_.not_modelled(fmt::format("what Unicorn calls \"{}\"", uc_strerror(error)));
    place_ = pc_ - 1;
    outside_.fail("hard fault: an undefined instruction");
}

void Core::trap(std::uint32_t number) {
    if (number == trap_svc) {
        nvic_->pend(SystemControl::svcall);
        if (exception_due() == 0) outside_.fail("hard fault: SVC while it is masked");
    } else if ((number == trap_return || number == trap_prefetch) && pc_ >= 0xFFFFFFF0 &&
               get(UC_ARM_REG_IPSR) != 0) {
        leave();
    } else if (number == trap_prefetch) {
        outside_.fail(
            fmt::format("hard fault: a jump to 0x{:08X}, where there is no code", pc_ - 1));
    } else {
        outside_.fail(number == trap_breakpoint
                          ? "hard fault: BKPT with no debugger"
                          : "hard fault: an instruction that this core cannot carry out");
    }
}

std::uint8_t* Core::in_ram(std::uint32_t address, std::size_t size) {
    return address - ram_address <= ram_.size() - size ? &ram_[address - ram_address] : nullptr;
}

// Unicorn goes on to repeat an unaligned store byte by byte, and faults on those beyond the RAM.
void Core::store_to_ram(std::uint32_t offset, unsigned size, std::int64_t value) {
    if (size == 4 && offset % 4 == 0) {
        std::memcpy(&ram_[offset], &value, 4);
    } else {
        std::memcpy(&ram_[offset], &value, std::min<std::size_t>(size, ram_.size() - offset));
    }
}

std::optional<std::uint32_t> Core::vector(unsigned number) {
    const std::uint32_t address = nvic_->vector_table() + 4 * number;
    const std::uint32_t offset = address >= flash_address ? address - flash_address : address;
    const std::uint8_t* bytes = offset < flash_.size() ? &flash_[offset] : in_ram(address, 4);
    if (bytes == nullptr) return std::nullopt;
    std::uint32_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

void Core::enter(unsigned exception) {
    std::array<std::uint32_t, stacked.size()> frame{};
    for (std::size_t i = 0; i < frame.size(); ++i) frame[i] = get(stacked[i]);
    frame[6] = pc_ & ~1U;
    const std::uint32_t before = get(UC_ARM_REG_SP);
    const bool padded = nvic_->aligns_stack() && has_bit(before, 2);
    if (padded) frame[7] |= stack_was_padded;
    const std::uint32_t stack = before - (padded ? 36 : 32);
    std::uint8_t* place = in_ram(stack, sizeof frame);
    const std::optional<std::uint32_t> handler = vector(exception);
    if (place == nullptr || !handler) {
        limit_ = 0;
        return outside_.fail(place == nullptr
                                 ? "hard fault: the stack has overflowed, or is not in RAM"
                                 : "hard fault: VTOR points at no memory");
    }
    std::memcpy(place, frame.data(), sizeof frame);
    set(UC_ARM_REG_SP, stack);
    const bool from_thread = (frame[7] & 0x1FF) == 0;
    const bool on_process_stack = from_thread && has_bit(get(UC_ARM_REG_CONTROL), 1);
    set(UC_ARM_REG_XPSR, thumb_state | exception);
    set(UC_ARM_REG_LR, 0xFFFFFFF1 | as_bit(from_thread, 3) | as_bit(on_process_stack, 2));
    pc_ = *handler;
    nvic_->enter(exception);
    cycles_ += stacking_cycles;
}

void Core::leave() {
    const bool to_process_stack = has_bit(pc_, 2);
    const int pointer = to_process_stack ? UC_ARM_REG_PSP : UC_ARM_REG_MSP;
    const std::uint32_t stack = get(pointer);
    std::array<std::uint32_t, stacked.size()> frame{};
    const std::uint8_t* place = in_ram(stack, sizeof frame);
    if (place == nullptr)
        return outside_.fail("hard fault: a handler returns with its stack outside RAM");
    std::memcpy(frame.data(), place, sizeof frame);
    nvic_->leave(get(UC_ARM_REG_IPSR));
    set(pointer, stack + ((frame[7] & stack_was_padded) != 0 ? 36 : 32));
    for (std::size_t i = 0; i < 6; ++i) set(stacked[i], frame[i]);
    set(UC_ARM_REG_XPSR, frame[7] & ~stack_was_padded);
    const std::uint32_t control = get(UC_ARM_REG_CONTROL);
    if (has_bit(pc_, 3) && has_bit(control, 1) != to_process_stack)
        set(UC_ARM_REG_CONTROL, control ^ 2);
    pc_ = (frame[6] & ~1U) | as_bit((frame[7] & thumb_state) != 0, 0);
    cycles_ += stacking_cycles;
}

}  // namespace liftbench::emulator
