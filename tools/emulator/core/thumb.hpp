#pragma once

// What the emulator must know of an instruction, although Unicorn carries it out. The encodings are
// those of the ARMv7-M Architecture Reference Manual.

#include <cstdint>
#include <optional>

namespace liftbench::emulator::thumb {

enum class Kind : std::uint8_t {
    plain,
    push,
    branch,   ///< a conditional one
    if_then,  ///< `operand` is the number of instructions in its block
    // The core looks at each instruction of the following kinds as it comes.
    needs_word_address,  ///< in register `operand`
    needs_even_address,  ///< likewise
    divides,             ///< by register `operand`
    computes_floats,
    moves_floats,  ///< to or from the address in register `operand`
    lowers_stack,
    sets_primask,  ///< to `operand`
    sets_masks,
    sets_stack,  ///< writes MSP (8), PSP (9) or CONTROL (20), as `operand` says
    sends_event,
    waits_for_event,
    yields,
};

struct Decoded {
    std::uint8_t cycles = 0;  ///< on a Cortex-M3 or in an M4's FPU, without those of a jump
    Kind kind = Kind::plain;
    std::uint8_t operand = 0;
};

constexpr unsigned size_of(std::uint32_t first) { return first >= 0xE800 ? 4 : 2; }

/// `second` is the next half-word, which only a wide instruction has.
Decoded decode(std::uint32_t first, std::uint32_t second);

/// A load or store of one word or half-word, whose address is the sum of these.
struct SingleAccess {
    unsigned size = 0;
    unsigned base = 0;
    std::uint32_t offset = 0;
    std::optional<unsigned> index;
    unsigned shift = 0;  ///< of the index
};

/// Gives nothing for any other instruction, and where the address is sure to be aligned.
std::optional<SingleAccess> single_access(std::uint32_t first, std::uint32_t second);

}  // namespace liftbench::emulator::thumb
