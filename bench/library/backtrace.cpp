#include <filesystem>

#include <dlfcn.h>
#include <fmt/format.h>

#include <liftbench/bench/library/backtrace.hpp>
#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t most_calls = 16;

/// The source line of an address, and more lines if the place was inlined.
std::vector<std::string> source_lines(const std::string& file, std::ptrdiff_t offset) {
    const std::string address = fmt::format("{:#x}", offset);
    std::vector<std::string> lines;
    try {
        ChildProcess tool{{"addr2line", "--functions", "--demangle", "--inlines", "--pretty-print",
                           "--exe", file, address}};
        tool.ending(10s);
        if (!tool.succeeded()) return {"at " + address};
        tool.read_output([&](std::string_view line) {
            if (!line.starts_with("addr2line:")) lines.push_back(printable(trim(line)));
        });
    } catch (const UserError&) {
        return {fmt::format("at {} (install binutils to see where that is)", address)};
    }
    for (std::string& line : lines) {
        line = line.substr(0, line.find(" (discriminator "));
        if (line.ends_with(":?") || line.ends_with(":0"))
            line = fmt::format("{} at {} (build with -g to see the line)",
                               line.substr(0, line.find(" at ")), address);
    }
    return lines;
}

}  // namespace

std::vector<std::string> describe_stack(std::span<void* const> stack, const std::string& library) {
    std::vector<std::string> lines;
    std::size_t within_library = 0;
    const void* previous = nullptr;
    for (void* const address : stack) {
        if (lines.size() >= most_calls) break;
        if (std::exchange(previous, address) == address) continue;  // recursion
        Dl_info object{};
        if (dladdr(address, &object) == 0) continue;
        if (object.dli_fname == library) {
            const auto offset = static_cast<char*>(address) - static_cast<char*>(object.dli_fbase);
            for (std::string& line : source_lines(library, offset))
                lines.push_back(std::move(line));
            within_library = lines.size();
        } else if (object.dli_sname != nullptr) {
            lines.push_back(printable(
                fmt::format("{} in {}", object.dli_sname,
                            std::filesystem::path{object.dli_fname}.filename().string())));
        }
    }
    lines.resize(within_library);
    return lines;
}

}  // namespace liftbench::bench
