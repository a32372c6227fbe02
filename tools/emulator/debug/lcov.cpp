#include "emulator/debug/lcov.hpp"

#include <algorithm>
#include <cstring>

#include <dwarf.h>
#include <fmt/format.h>
#include <gelf.h>

#include <liftbench/can_db/support/error.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "emulator/debug/debug_info.hpp"

namespace liftbench::emulator {
namespace {

/// The instructions of an ELF file. Its symbols $t and $d tell code from the data in between.
class ProgramText {
public:
    explicit ProgramText(Elf* elf) {
        for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
             section = elf_nextscn(elf, section)) {
            GElf_Shdr header{};
            Elf_Data* const data = elf_getdata(section, nullptr);
            if (data == nullptr || gelf_getshdr(section, &header) == nullptr) continue;
            if (header.sh_type == SHT_SYMTAB) read_marks(elf, header, data);
            if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) != 0)
                sections_[header.sh_addr] = {static_cast<const std::uint8_t*>(data->d_buf),
                                             data->d_size};
        }
    }

    /// Nothing for data, and for a function that the linker has left out.
    std::optional<std::uint32_t> half_word(Dwarf_Addr address) const {
        const auto after = sections_.upper_bound(address);
        const auto mark = is_data_from_.upper_bound(address);
        if (after == sections_.begin() ||
            (mark != is_data_from_.begin() && std::prev(mark)->second))
            return std::nullopt;
        const auto& [start, bytes] = *std::prev(after);
        if (address - start + 2 > bytes.size()) return std::nullopt;
        return bytes[address - start] | bytes[address - start + 1] << 8;
    }

private:
    void read_marks(Elf* elf, const GElf_Shdr& header, Elf_Data* data) {
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
            const char* const name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name != nullptr && name[0] == '$' && symbol.st_value >= flash_address)
                is_data_from_[symbol.st_value] = name[1] == 'd';
        }
    }

    std::map<Dwarf_Addr, std::span<const std::uint8_t>> sections_;
    std::map<Dwarf_Addr, bool> is_data_from_;
};

struct SourceFile {
    struct Function {
        int line = 0;
        std::uint64_t calls = 0;
    };

    std::map<std::string, Function> functions;
    std::map<int, std::uint64_t> lines;
    std::map<int, std::vector<Core::ExecutionCount>> branches;

    std::string record() const {
        std::string text;
        const auto add_totals = [&](std::string_view key, std::size_t found, std::size_t hit) {
            text += fmt::format("{0}F:{1}\n{0}H:{2}\n", key, found, hit);
        };
        std::size_t hit = 0;
        for (const auto& [name, function] : functions) {
            text += fmt::format("FN:{0},{1}\nFNDA:{2},{1}\n", function.line, name, function.calls);
            hit += as_bit(function.calls > 0, 0);
        }
        add_totals("FN", functions.size(), std::exchange(hit, 0));
        std::size_t ways = 0;
        for (const auto& [line, all] : branches) {
            for (std::size_t way = 0; way < 2 * all.size(); ++way, ++ways) {
                const auto [runs, jumps] = all[way / 2];
                const std::uint64_t taken = way % 2 == 0 ? runs - jumps : jumps;
                text += fmt::format("BRDA:{},0,{},{}\n", line, way,
                                    runs > 0 ? std::to_string(taken) : "-");
                hit += as_bit(taken > 0, 0);
            }
        }
        add_totals("BR", ways, std::exchange(hit, 0));
        for (const auto& [line, runs] : lines) {
            text += fmt::format("DA:{},{}\n", line, runs);
            hit += as_bit(runs > 0, 0);
        }
        add_totals("L", lines.size(), hit);
        return text;
    }
};

class CoverageReader {
public:
    CoverageReader(const DebugInfo& info, const ExecutionCounts& counts)
        : text_{dwarf_getelf(info.handle())}, counts_{counts} {
        for (Dwarf_Die& unit : info.units()) {
            unit_ = unit;
            read_lines();
            dwarf_getfuncs(
                &unit_,
                [](Dwarf_Die* function, void* self) {
                    static_cast<CoverageReader*>(self)->add_function(function);
                    return int{DWARF_CB_OK};
                },
                this, 0);
        }
    }

    const std::map<std::filesystem::path, SourceFile>& files() const { return files_; }

private:
    Core::ExecutionCount count_at(Dwarf_Addr address) const {
        const auto found = counts_.find(static_cast<std::uint32_t>(address));
        return found != counts_.end() ? found->second : Core::ExecutionCount{};
    }

    // A line has run as often as the most frequent of the statements that begin on it.
    void read_lines() {
        Dwarf_Lines* rows = nullptr;
        std::size_t count = 0;
        if (dwarf_getsrclines(&unit_, &rows, &count) != 0) return;
        for (std::size_t i = 0; i + 1 < count; ++i) {
            Dwarf_Line* const row = dwarf_onesrcline(rows, i);
            Dwarf_Addr begin = 0;
            Dwarf_Addr end = 0;
            int line = 0;
            bool ends_sequence = false;
            bool is_statement = false;
            dwarf_lineaddr(row, &begin);
            dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
            dwarf_lineno(row, &line);
            dwarf_lineendsequence(row, &ends_sequence);
            dwarf_linebeginstatement(row, &is_statement);
            if (ends_sequence || line <= 0 || !text_.half_word(begin)) continue;
            SourceFile& file =
                files_[DebugInfo::source_path(unit_, dwarf_linesrc(row, nullptr, nullptr))];
            if (is_statement) file.lines[line] = std::max(file.lines[line], count_at(begin).runs);
            add_branches(file, line, begin, end);
        }
    }

    void add_branches(SourceFile& file, int line, Dwarf_Addr begin, Dwarf_Addr end) {
        constexpr Dwarf_Addr longest_row = 0x10000;
        for (Dwarf_Addr address = begin; address < std::min(end, begin + longest_row);) {
            const std::uint32_t first = text_.half_word(address).value_or(0);
            const thumb::Kind kind =
                thumb::decode(first, text_.half_word(address + 2).value_or(0)).kind;
            if (kind == thumb::Kind::branch || kind == thumb::Kind::if_then) {
                file.branches[line].push_back(count_at(address));
                file.lines[line] = std::max(file.lines[line], count_at(address).runs);
            }
            address += thumb::size_of(first);
        }
    }

    void add_function(Dwarf_Die* function) {
        Dwarf_Addr entry = 0;
        Dwarf_Attribute attribute{};
        int line = 0;
        const char* name =
            dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
        if (name == nullptr) name = dwarf_diename(function);
        if (name == nullptr || dwarf_entrypc(function, &entry) != 0 ||
            !text_.half_word(entry & ~1U) || dwarf_decl_line(function, &line) != 0)
            return;
        // A comma or a line's end would end the name.
        std::string plain = printable(name);
        std::ranges::replace(plain, ',', ';');
        SourceFile::Function& known =
            files_[DebugInfo::source_path(unit_, dwarf_decl_file(function))].functions[plain];
        known = {line, known.calls + count_at(entry & ~1U).runs};
    }

    ProgramText text_;
    const ExecutionCounts& counts_;
    Dwarf_Die unit_{};
    std::map<std::filesystem::path, SourceFile> files_;
};

}  // namespace

std::string lcov_records(const std::filesystem::path& image, const ExecutionCounts& counts) {
    const DebugInfo info{image};
    const CoverageReader reader{info, counts};
    std::string text;
    for (const auto& [path, file] : reader.files()) {
        std::error_code missing;
        if (file.lines.empty() || !is_regular_file(path, missing) ||
            path.string().find_first_of("\r\n") != std::string::npos)
            continue;
        text += fmt::format("TN:\nSF:{}\n{}end_of_record\n", path.string(), file.record());
    }
    if (!text.empty()) return text;
    throw InputError{{printable(image.string())},
                     "none of its source files is where it was compiled, so there is no coverage"};
}

}  // namespace liftbench::emulator
