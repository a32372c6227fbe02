#pragma once

#include <set>
#include <string>
#include <vector>

#include "emulator/board.hpp"
#include "emulator/debug/gdb_link.hpp"

namespace liftbench::emulator {

/// Lets gdb debug a board. It halts the core at its first instruction, and waits for gdb there. A
/// halt blocks the emulator, and so the bench; it takes none of the board's time. Once gdb has
/// gone, the board runs on.
class GdbServer final : private Core::Tracer {
public:
    /// The board must not have run yet. Throws UserError if the port cannot be had.
    GdbServer(Board& board, std::uint16_t port);

    std::uint16_t port() const { return link_.port(); }

    /// Call this between the board's runs. It halts the board if gdb asks for that.
    void heed_interrupt();
    void tell_of_end();

private:
    struct Watchpoint {
        char kind;  // as in the packet: 2 for writes, 3 for reads, 4 for both
        std::uint32_t address;
        std::uint32_t size;

        bool operator==(const Watchpoint&) const = default;
    };

    void before_instruction(std::uint32_t address) override;
    void accessed(std::uint32_t address, unsigned size, bool is_store) override;
    void faulted(const std::string& text) override;

    void halt(const std::string& reason);
    /// Gives nothing for a packet that lets the board go on.
    std::optional<std::string> answer(std::string_view packet, const std::string& reason);
    std::string read_registers() const;
    std::string write_register(std::string_view arguments);
    std::string read_memory(std::string_view arguments);
    std::string write_memory(std::string_view arguments);
    std::string change_point(std::string_view packet);

    Board& board_;
    GdbLink link_;
    std::set<std::uint32_t> breakpoints_;
    std::vector<Watchpoint> watchpoints_;
    std::optional<std::string> halt_reason_;  // for the next instruction
    /// While gdb steps: the exceptions that were active then. It steps over any other's handler.
    std::optional<ExceptionSet> stepping_in_;
    bool gdb_awaits_halt_ = false;
};

}  // namespace liftbench::emulator
