#include "emulator/core/thumb.hpp"

#include <bit>

namespace liftbench::emulator::thumb {
namespace {

constexpr unsigned sp = 13, pc = 15;

Decoded make(int cycles, Kind kind = Kind::plain, std::uint32_t operand = 0) {
    return {static_cast<std::uint8_t>(cycles), kind, static_cast<std::uint8_t>(operand)};
}

/// The stack pointer is always aligned, and so is the PC as a base.
Decoded with_word_address(int cycles, std::uint32_t base) {
    return base == sp || base == pc ? make(cycles) : make(cycles, Kind::needs_word_address, base);
}

Decoded hint(std::uint32_t which) {
    switch (which) {
    case 1: return make(1, Kind::yields);
    case 2: return make(1, Kind::waits_for_event);
    case 4: return make(1, Kind::sends_event);
    default: return make(1);
    }
}

Decoded decode_narrow(std::uint32_t code) {
    if (code >= 0x4800 && code < 0xA000) return make(2);
    if ((code & 0xFF80) == 0xB080) return make(1, Kind::lowers_stack);
    if ((code & 0xF500) == 0xB100) return make(1, Kind::branch);  // CBZ, CBNZ
    if ((code & 0xFE00) == 0xB400) return make(1 + std::popcount(code & 0x1FF), Kind::push);
    if ((code & 0xFE00) == 0xBC00) return make(1 + std::popcount(code & 0x1FF));
    if ((code & 0xFFEF) == 0xB662) return make(1, Kind::sets_primask, code >> 4 & 1);
    if ((code & 0xFFEC) == 0xB660) return make(1, Kind::sets_masks);
    if ((code & 0xFF0F) == 0xBF00) return hint(code >> 4 & 0xF);
    if ((code & 0xFF00) == 0xBF00)
        return make(1, Kind::if_then, static_cast<unsigned>(4 - std::countr_zero(code)));
    if ((code & 0xF000) == 0xC000)
        return with_word_address(1 + std::popcount(code & 0xFF), code >> 8 & 7);
    return code >= 0xD000 && code < 0xDE00 ? make(1, Kind::branch) : make(1);
}

/// LDRD, STRD, the exclusive accesses, and table branches.
Decoded decode_dual(std::uint32_t first, std::uint32_t second) {
    const std::uint32_t base = first & 0xF;
    if (first == 0xE96D) return make(3, Kind::push);
    if ((first & 0x0120) != 0) return with_word_address(3, base);
    if ((first & 0x0080) == 0) return with_word_address(2, base);
    return (second & 0xF0) == 0x50 ? make(2, Kind::needs_even_address, base) : make(2);
}

Decoded decode_control(std::uint32_t first, std::uint32_t second) {
    if ((first & 0x0380) != 0x0380) return make(1, Kind::branch);
    if (first == 0xF3AF) return hint(second & 0xFF);
    if ((first & 0xFFE0) != 0xF380) return make(2);
    const std::uint32_t target = second & 0xFF;
    return target == 8 || target == 9 || target == 20 ? make(2, Kind::sets_stack, target)
                                                      : make(2, Kind::sets_masks);
}

Decoded decode_float(std::uint32_t first, std::uint32_t second) {
    if ((first & 0x0200) == 0 && (first & 0x01A0) != 0) {
        const bool single = (first & 0x0120) == 0x0100;
        return make(single ? 2 : 1 + static_cast<int>(second & 0x3F), Kind::moves_floats,
                    first & 0xF);
    }
    const bool computes = (first & 0x0300) == 0x0200 && (second & 0x10) == 0;
    const bool divides =
        (first & 0xB0) == 0x80 || ((first & 0xBF) == 0xB1 && (second & 0xC0) == 0xC0);
    const bool accumulates =
        (first & 0xA0) == 0 || (first & 0xB0) == 0x90 || (first & 0xB0) == 0xA0;
    return make(computes && divides ? 14 : (computes && accumulates ? 3 : 1),
                Kind::computes_floats);
}

Decoded decode_wide(std::uint32_t first, std::uint32_t second) {
    if ((first & 0xFC00) == 0xEC00 && (second & 0x0E00) == 0x0A00)
        return decode_float(first, second);
    if (first == 0xE92D) return make(1 + std::popcount(second), Kind::push);
    if ((first & 0xFE40) == 0xE800)
        return with_word_address(1 + std::popcount(second), first & 0xF);
    if ((first & 0xFE40) == 0xE840) return decode_dual(first, second);
    if ((first & 0xF800) == 0xF000 && (second & 0x8000) != 0)
        return (second & 0x5000) == 0 ? decode_control(first, second) : make(1);
    if (first == 0xF84D && (second & 0x0F00) == 0x0D00) return make(2, Kind::push);
    if ((first & 0xFE00) == 0xF800) return make(2);
    if ((first & 0xFFD0) == 0xFB90) return make(7, Kind::divides, second & 0xF);
    if ((first & 0xFF80) == 0xFB80) return make(4);
    if ((first & 0xFF80) == 0xFB00) return make(second >> 12 == pc ? 1 : 2);
    return (second >> 8 & 0xF) == sp ? make(1, Kind::lowers_stack) : make(1);
}

}  // namespace

Decoded decode(std::uint32_t first, std::uint32_t second) {
    return size_of(first) == 2 ? decode_narrow(first) : decode_wide(first, second);
}

std::optional<SingleAccess> single_access(std::uint32_t first, std::uint32_t second) {
    const unsigned low_base = first >> 3 & 7;
    if ((first & 0xF000) == 0x6000) return SingleAccess{4, low_base};
    if ((first & 0xF000) == 0x8000) return SingleAccess{2, low_base};
    if ((first & 0xF000) == 0x5000) {
        const unsigned operation = first >> 9 & 7;
        if (operation == 2 || operation == 3 || operation == 6) return std::nullopt;
        return SingleAccess{operation % 4 == 0 ? 4U : 2U, low_base, 0, first >> 6 & 7};
    }
    const unsigned size = 1U << (first >> 5 & 3);
    if ((first & 0xFE00) != 0xF800 || size == 1 || (first & 0xF) == pc) return std::nullopt;
    SingleAccess access{size, first & 0xF};
    if ((first & 0x80) != 0) {
        access.offset = second & 0xFFF;
    } else if ((second & 0x800) == 0) {
        access.index = second & 0xF;
        access.shift = second >> 4 & 3;
    } else if ((second & 0x400) != 0) {
        access.offset = (second & 0x200) != 0 ? second & 0xFF : 0 - (second & 0xFF);
    }
    return access;
}

}  // namespace liftbench::emulator::thumb
