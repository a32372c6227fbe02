#include "emulator/debug/debug_info.hpp"

#include <cstdlib>
#include <memory>
#include <span>

#include <dwarf.h>
#include <fcntl.h>
#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

using Scopes = std::unique_ptr<Dwarf_Die, decltype(&std::free)>;

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute{};
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
}

std::string file_and_line(const char* file, Dwarf_Word line) {
    return fmt::format(
        "{}:{}", std::filesystem::path{file != nullptr ? file : "?"}.filename().string(), line);
}

/// Where an inlined function was called.
std::string call_site(Dwarf_Die& unit, Dwarf_Die& inlined) {
    Dwarf_Files* files = nullptr;
    const char* file =
        dwarf_getsrcfiles(&unit, &files, nullptr) == 0
            ? dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr)
            : nullptr;
    return file_and_line(file, number_of(inlined, DW_AT_call_line));
}

/// The scopes that hold an address, from the innermost. After an inlined function, dwarf_getscopes
/// would go on with the scopes of that function's definition.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die& unit, std::uint32_t address) {
    Dwarf_Die* found = nullptr;
    if (dwarf_getscopes(&unit, address, &found) <= 0) return {};
    const Scopes innermost{found, std::free};
    const int count = dwarf_getscopes_die(innermost.get(), &found);
    if (count <= 0) return {};
    const Scopes all{found, std::free};
    return {found, found + count};
}

}  // namespace

DebugInfo::DebugInfo(const std::filesystem::path& file)
    : file_{open(file.c_str(), O_RDONLY | O_CLOEXEC)},
      dwarf_{file_ ? dwarf_begin(file_.get(), DWARF_C_READ) : nullptr} {}

std::vector<Dwarf_Die> DebugInfo::units() const {
    std::vector<Dwarf_Die> all;
    Dwarf_Die unit{};
    for (Dwarf_CU* at = nullptr;
         dwarf_ != nullptr &&
         dwarf_get_units(dwarf_, at, &at, nullptr, nullptr, &unit, nullptr) == 0;)
        all.push_back(unit);
    return all;
}

std::vector<std::string> DebugInfo::places_of(std::uint32_t address) const {
    std::vector<std::string> places;
    for (Dwarf_Die& unit : units()) {
        Dwarf_Line* const row =
            dwarf_haspc(&unit, address) > 0 ? dwarf_getsrc_die(&unit, address) : nullptr;
        int line = 0;
        if (row == nullptr || dwarf_lineno(row, &line) != 0) continue;
        std::string where =
            file_and_line(dwarf_linesrc(row, nullptr, nullptr), static_cast<Dwarf_Word>(line));
        for (Dwarf_Die& scope : scopes_at(unit, address)) {
            const int tag = dwarf_tag(&scope);
            if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
            const char* const name = dwarf_diename(&scope);
            places.push_back(fmt::format("{} ({})", name != nullptr ? name : "?", where));
            if (tag == DW_TAG_subprogram) break;
            where = call_site(unit, scope);
        }
        if (places.empty()) places.push_back(where);
        break;
    }
    return places;
}

std::filesystem::path DebugInfo::source_path(Dwarf_Die& unit, const char* name) {
    Dwarf_Attribute attribute{};
    const char* const folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return (std::filesystem::path{folder != nullptr ? folder : ""} / (name != nullptr ? name : ""))
        .lexically_normal();
}

}  // namespace liftbench::emulator
