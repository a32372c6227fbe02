#include "emulator/debug/backtrace.hpp"

#include <cstdlib>
#include <deque>
#include <memory>

#include <dwarf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <liftbench/bench/images/elf_file.hpp>

#include "emulator/debug/debug_info.hpp"

namespace liftbench::emulator {
namespace {

constexpr unsigned sp_number = 13, lr_number = 14, pc_number = 15;
constexpr std::size_t most_places = 16;
constexpr std::uint32_t first_return_code = 0xFFFFFFE0;

class Unwinder {
public:
    Unwinder(Core& core, std::span<const std::filesystem::path> files)
        : core_{core}, files_{files} {
        for (const std::filesystem::path& file : files) infos_.emplace_back(file);
        for (unsigned i = 0; i < pc_number; ++i)
            registers_[i] = core.get(static_cast<CpuRegister>(i));
        registers_[pc_number] = core.place();
    }

    std::vector<std::string> places() {
        // A return address lies after its call, which may be the last of its function or line.
        for (bool returned = false; places_.size() < most_places;) {
            const std::uint32_t address = (registers_[pc_number] & ~1U) - as_bit(returned, 0);
            add_place(address);
            const Registers callee = registers_;
            if (!step_out(address) || registers_[pc_number] == 0xFFFFFFFF) return places_;
            returned = registers_[pc_number] < first_return_code;
            if (!returned && !leave_handler()) return places_;
            const bool stuck = (callee[pc_number] ^ registers_[pc_number]) <= 1 &&
                               callee[sp_number] == registers_[sp_number];
            if (stuck || !core_.memory().read(registers_[pc_number] & ~1U, 2)) return places_;
        }
        places_.emplace_back("...");
        return places_;
    }

private:
    using Registers = std::array<std::uint32_t, 16>;

    void add_place(std::uint32_t address) {
        for (const DebugInfo& info : infos_) {
            const std::vector<std::string> found = info.places_of(address);
            places_.insert(places_.end(), found.begin(), found.end());
            if (!found.empty()) return;
        }
        std::optional<std::string> name;
        for (const std::filesystem::path& file : files_)
            name = name ? name : bench::function_at(file, address);
        places_.push_back(name.value_or(fmt::format("0x{:08X}", registers_[pc_number] & ~1U)));
    }

    bool step_out(std::uint32_t address) {
        for (const DebugInfo& info : infos_) {
            Dwarf_CFI* const table = dwarf_getcfi(info.handle());
            Dwarf_Frame* found = nullptr;
            if (table == nullptr || dwarf_cfi_addrframe(table, address, &found) != 0) continue;
            const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame{found, std::free};
            return follow(frame.get());
        }
        return false;
    }

    /// Compilers for this core give the frame as a register plus an offset, and save registers at
    /// offsets from that.
    bool follow(Dwarf_Frame* frame) {
        Dwarf_Op* steps = nullptr;
        std::size_t count = 0;
        if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 ||
            steps->atom != DW_OP_bregx || steps->number >= pc_number)
            return false;
        const auto base = static_cast<std::uint32_t>(registers_[steps->number] + steps->number2);
        for (unsigned number = 0; number <= lr_number; ++number) {
            std::array<Dwarf_Op, 3> room{};
            if (number == sp_number ||
                dwarf_frame_register(frame, static_cast<int>(number), room.data(), &steps,
                                     &count) != 0 ||
                count == 0 || steps->atom != DW_OP_call_frame_cfa)
                continue;
            const auto offset = static_cast<std::uint32_t>(count > 1 ? steps[1].number : 0);
            const std::optional<std::uint32_t> saved = core_.memory().read(base + offset, 4);
            if (!saved) return false;
            registers_[number] = *saved;
        }
        registers_[sp_number] = base;
        registers_[pc_number] = registers_[lr_number];
        return true;
    }

    bool leave_handler() {
        const std::uint32_t floats_size = has_bit(registers_[pc_number], 4) ? 0 : 72;
        std::uint32_t stack =
            has_bit(registers_[pc_number], 2) ? core_.get(CpuRegister::psp) : registers_[sp_number];
        for (const unsigned number : {0U, 1U, 2U, 3U, 12U, lr_number, pc_number}) {
            registers_[number] = core_.memory().read(stack, 4).value_or(0);
            stack += 4;
        }
        const std::optional<std::uint32_t> xpsr = core_.memory().read(stack, 4);
        registers_[sp_number] = stack + floats_size + (has_bit(xpsr.value_or(0), 9) ? 8 : 4);
        places_.emplace_back("an interrupt");
        return xpsr.has_value();
    }

    Core& core_;
    std::span<const std::filesystem::path> files_;
    std::deque<DebugInfo> infos_;
    Registers registers_{};
    std::vector<std::string> places_;
};

}  // namespace

std::string describe_core(Core& core, std::span<const std::filesystem::path> symbol_files) {
    std::string text = fmt::format("backtrace: {}; registers:",
                                   fmt::join(Unwinder{core, symbol_files}.places(), ", "));
    for (unsigned number = 0; number < sp_number; ++number)
        text += fmt::format(" r{}=0x{:08X}", number, core.get(static_cast<CpuRegister>(number)));
    return text + fmt::format(" sp=0x{:08X} lr=0x{:08X} pc=0x{:08X} xpsr=0x{:08X}",
                              core.get(CpuRegister::sp), core.get(CpuRegister::lr),
                              core.get(CpuRegister::pc), core.get(CpuRegister::xpsr));
}

}  // namespace liftbench::emulator
