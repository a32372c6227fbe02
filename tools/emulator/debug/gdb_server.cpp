#include "emulator/debug/gdb_server.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

// Replies, of which the last three name a signal.
constexpr const char* done = "OK";
constexpr const char* refused = "E01";
constexpr const char* by_interrupt = "T02";
constexpr const char* by_trap = "T05";
constexpr const char* by_fault = "T0b";

constexpr std::uint32_t longest_read = 0x800;
constexpr std::array register_names{"r0",  "r1",      "r2",      "r3",        "r4",     "r5",
                                    "r6",  "r7",      "r8",      "r9",        "r10",    "r11",
                                    "r12", "sp",      "lr",      "pc",        "xpsr",   "msp",
                                    "psp", "primask", "basepri", "faultmask", "control"};

/// The FPU's follow those, as D0 to D15 and FPSCR.
constexpr std::size_t double_registers = 16;

std::string target_description(bool has_fpu) {
    std::string text =
        "<target><architecture>arm</architecture><osabi>none</osabi>"
        "<feature name='org.gnu.gdb.arm.m-profile'>";
    for (const std::string_view name : register_names) {
        if (name == "msp") text += "</feature><feature name='org.gnu.gdb.arm.m-system'>";
        text +=
            fmt::format("<reg name='{}' bitsize='32' type='{}'/>", name,
                        name == "pc" ? "code_ptr" : (name.ends_with("sp") ? "data_ptr" : "int"));
    }
    if (has_fpu) {
        text += "</feature><feature name='org.gnu.gdb.arm.vfp'>";
        for (std::size_t number = 0; number < double_registers; ++number)
            text += fmt::format("<reg name='d{}' bitsize='64' type='ieee_double'/>", number);
        text += "<reg name='fpscr' bitsize='32' type='int'/>";
    }
    return text + "</feature></target>";
}

/// Takes a hexadecimal number, and the separator after it.
std::optional<std::uint32_t> take_number(std::string_view& text) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
    text.remove_prefix(std::min(static_cast<std::size_t>(end - text.data()) + 1, text.size()));
    return error == std::errc{} ? std::optional{value} : std::nullopt;
}

/// Values travel as their bytes, lowest first.
std::string as_bytes(std::uint32_t value, unsigned size) {
    std::string text;
    for (unsigned i = 0; i < size; ++i) text += fmt::format("{:02x}", value >> 8 * i & 0xFF);
    return text;
}

std::optional<std::uint32_t> take_bytes(std::string_view& text, unsigned size) {
    if (text.size() < std::size_t{2} * size) return std::nullopt;
    std::uint32_t value = 0;
    for (unsigned i = 0; i < size; ++i, text.remove_prefix(2)) {
        std::string_view digits = text.substr(0, 2);
        const std::optional<std::uint32_t> byte = take_number(digits);
        if (!byte) return std::nullopt;
        value |= *byte << 8 * i;
    }
    return value;
}

/// Registers of peripherals want the widest access that fits.
unsigned access_size(std::uint32_t address, std::uint32_t left) {
    if (address % 4 == 0 && left >= 4) return 4;
    return address % 2 == 0 && left >= 2 ? 2 : 1;
}

std::string answer_query(std::string_view packet, bool has_fpu) {
    constexpr std::string_view features = "qXfer:features:read:target.xml:";
    if (packet.starts_with("qSupported"))
        return "PacketSize=1000;qXfer:features:read+;vContSupported+";
    if (packet.starts_with("qAttached")) return "1";
    if (!packet.starts_with(features)) return "";
    packet.remove_prefix(features.size());
    const std::string whole = target_description(has_fpu);
    const std::size_t offset = std::min<std::size_t>(take_number(packet).value_or(0), whole.size());
    const std::string part = whole.substr(offset, take_number(packet).value_or(0));
    return (offset + part.size() < whole.size() ? "m" : "l") + part;
}

}  // namespace

GdbServer::GdbServer(Board& board, std::uint16_t port)
    : board_{board}, link_{port}, halt_reason_{by_trap} {
    board.core().trace(*this);
}

void GdbServer::heed_interrupt() {
    if (!link_.interrupted()) return;
    board_.leave_loop();
    if (board_.core().state() == Core::State::running) {
        halt_reason_ = by_interrupt;
    } else {
        halt(by_interrupt);
    }
}

void GdbServer::tell_of_end() {
    if (gdb_awaits_halt_) link_.send("W00");
    link_.close();
}

void GdbServer::before_instruction(std::uint32_t address) {
    if (halt_reason_) return halt(std::exchange(halt_reason_, std::nullopt).value_or(by_trap));
    if (breakpoints_.contains(address) ||
        (stepping_in_ && (board_.core().active_exceptions() & ~*stepping_in_) == 0))
        halt(by_trap);
}

void GdbServer::accessed(std::uint32_t address, unsigned size, bool is_store) {
    for (const Watchpoint& point : watchpoints_) {
        const bool overlaps =
            address - point.address < point.size || point.address - address < size;
        if (!overlaps || point.kind == (is_store ? '3' : '2')) continue;
        const char* const prefix = point.kind == '2' ? "" : (point.kind == '3' ? "r" : "a");
        halt_reason_ = fmt::format("{}{}watch:{:x};", by_trap, prefix, point.address);
        board_.core().skip_no_loop_yet();
    }
}

void GdbServer::faulted(const std::string& text) {
    std::string message = "O";
    for (const char letter : "hard fault: " + text + "\n")
        message += as_bytes(static_cast<std::uint8_t>(letter), 1);
    if (gdb_awaits_halt_) link_.send(message);
    halt(by_fault);
}

void GdbServer::halt(const std::string& reason) {
    stepping_in_.reset();
    board_.core().skip_no_loop_yet();
    if (link_.connect() && std::exchange(gdb_awaits_halt_, false)) link_.send(reason);
    while (const std::optional<std::string> packet = link_.receive()) {
        const std::optional<std::string> reply = answer(*packet, reason);
        if (reply) link_.send(*reply);
        if (packet->starts_with('D') || *packet == "k") link_.close();
        gdb_awaits_halt_ = !reply;
        if (gdb_awaits_halt_) return;
    }
    breakpoints_.clear();
    watchpoints_.clear();
}

std::optional<std::string> GdbServer::answer(std::string_view packet, const std::string& reason) {
    constexpr std::string_view resume = "vCont;";
    if (packet == "vCont?") return "vCont;c;C;s;S";
    if (packet.starts_with(resume)) packet.remove_prefix(resume.size());
    switch (packet.empty() ? ' ' : packet.front()) {
    case 's':
    case 'S': stepping_in_ = board_.core().active_exceptions(); return std::nullopt;
    case 'c':
    case 'C': return std::nullopt;
    case '?': return reason;
    case 'g': return read_registers();
    case 'P': return write_register(packet.substr(1));
    case 'm': return read_memory(packet.substr(1));
    case 'M': return write_memory(packet.substr(1));
    case 'Z':
    case 'z': return change_point(packet);
    case 'q': return answer_query(packet, board_.core().has_fpu());
    case 'H':
    case 'D': return done;
    default: return "";
    }
}

std::string GdbServer::read_registers() const {
    std::string text;
    for (std::size_t number = 0; number < register_names.size(); ++number)
        text += as_bytes(board_.core().get(static_cast<CpuRegister>(number)), 4);
    if (!board_.core().has_fpu()) return text;
    for (const std::uint32_t value : board_.core().floats()) text += as_bytes(value, 4);
    return text;
}

std::string GdbServer::write_register(std::string_view arguments) {
    const std::optional<std::uint32_t> number = take_number(arguments);
    const std::optional<std::uint32_t> value = take_bytes(arguments, 4);
    if (!number || !value) return refused;
    if (*number < register_names.size()) {
        board_.core().set(static_cast<CpuRegister>(*number), *value);
        return done;
    }
    const std::size_t place = *number - register_names.size();
    if (!board_.core().has_fpu() || place > double_registers) return refused;
    Engine::FloatRegisters floats = board_.core().floats();
    floats.at(2 * place) = *value;
    if (place < double_registers) floats.at(2 * place + 1) = take_bytes(arguments, 4).value_or(0);
    board_.core().set_floats(floats);
    return done;
}

std::string GdbServer::read_memory(std::string_view arguments) {
    std::uint32_t address = take_number(arguments).value_or(0);
    std::string text;
    for (std::uint32_t left = std::min(take_number(arguments).value_or(0), longest_read);
         left > 0;) {
        const unsigned size = access_size(address, left);
        const std::optional<std::uint32_t> value = board_.peek(address, size);
        if (!value) break;
        text += as_bytes(*value, size);
        address += size;
        left -= size;
    }
    return text.empty() ? refused : text;
}

std::string GdbServer::write_memory(std::string_view arguments) {
    std::uint32_t address = take_number(arguments).value_or(0);
    for (std::uint32_t left = take_number(arguments).value_or(0); left > 0;) {
        const unsigned size = access_size(address, left);
        const std::optional<std::uint32_t> value = take_bytes(arguments, size);
        if (!value || !board_.poke(address, size, *value)) return refused;
        address += size;
        left -= size;
    }
    return done;
}

std::string GdbServer::change_point(std::string_view packet) {
    if (packet.size() < 3 || packet[1] < '0' || packet[1] > '4') return "";
    std::string_view arguments = packet.substr(3);
    const std::uint32_t address = take_number(arguments).value_or(0);
    const Watchpoint point{packet[1], address, take_number(arguments).value_or(0)};
    const bool adds = packet[0] == 'Z';
    if (point.kind >= '2') {
        std::erase(watchpoints_, point);
        if (adds) watchpoints_.push_back(point);
    } else if (adds) {
        breakpoints_.insert(address);
    } else {
        breakpoints_.erase(address);
    }
    return done;
}

}  // namespace liftbench::emulator
