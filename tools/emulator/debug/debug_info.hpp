#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <elfutils/libdw.h>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::emulator {

/// The DWARF of an ELF file. A file that is missing, or has none, gives nothing.
class DebugInfo {
public:
    explicit DebugInfo(const std::filesystem::path& file);
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;
    ~DebugInfo() { dwarf_end(dwarf_); }

    Dwarf* handle() const { return dwarf_; }
    std::vector<Dwarf_Die> units() const;

    /// The function and line of an address, as `read (sensor.c:12)`, and then those of each
    /// function into which that was inlined.
    std::vector<std::string> places_of(std::uint32_t address) const;

    /// A source file's name as a unit has it, from the folder in which that was compiled.
    static std::filesystem::path source_path(Dwarf_Die& unit, const char* name);

private:
    Descriptor file_;
    Dwarf* dwarf_ = nullptr;
};

}  // namespace liftbench::emulator
