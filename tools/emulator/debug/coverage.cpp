#include "emulator/debug/coverage.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <emulator.pb.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <liftbench/bench/images/image.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "emulator/debug/debug_info.hpp"
#include "emulator/debug/lcov.hpp"

namespace liftbench::emulator {
namespace {

ExecutionCounts counts_in(const schema::StoredCoverage& stored) {
    ExecutionCounts counts;
    for (const auto& each : stored.counts()) counts[each.address()] = {each.runs(), each.jumps()};
    return counts;
}

[[noreturn]] void refuse_counts(const std::filesystem::path& file) {
    throw InputError{{printable(file.string())},
                     fmt::format("the coverage cannot be kept here: {}", std::strerror(errno))};
}

}  // namespace

void require_source_lines(const std::filesystem::path& image, std::span<const std::uint8_t> flash,
                          const BoardSettings& settings) {
    const Location where{printable(image.string())};
    if (DebugInfo{image}.units().empty()) {
        throw InputError{where, exists(image)
                                    ? "--coverage needs source lines; compile and link with -g"
                                    : "--coverage needs the image as an ELF file, built with -g"};
    }
    const bench::Image built =
        bench::load_image(image, {settings.family(), flash.size(), settings.ram_bytes()});
    if (std::ranges::equal(
            built.bytes, flash.subspan(built.address - flash_address, built.bytes.size()),
            [](std::uint8_t own, std::uint8_t loaded) { return own == loaded || own == 0xFF; }))
        return;
    throw InputError{where, "this is another build than the node's image; build both again"};
}

void store_coverage(const std::filesystem::path& folder, const std::filesystem::path& image,
                    Core& core) {
    const std::string name = weakly_canonical(image);
    const std::filesystem::path path = folder / std::to_string(std::hash<std::string>{}(name));
    const Descriptor file{open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    schema::StoredCoverage stored;
    if (!file || flock(file.get(), LOCK_EX) != 0 || !stored.ParseFromFileDescriptor(file.get()))
        refuse_counts(path);
    ExecutionCounts counts = counts_in(stored);
    for (std::size_t index = 0; index < core.execution_counts().size(); ++index) {
        const Core::ExecutionCount& more = core.execution_counts()[index];
        if (more.runs == 0) continue;
        Core::ExecutionCount& sum = counts[core.memory().address_of(index)];
        sum = {sum.runs + more.runs, sum.jumps + more.jumps};
    }
    stored.Clear();
    stored.set_image(name);
    for (const auto& [address, count] : counts) {
        schema::StoredCoverage::Count& entry = *stored.add_counts();
        entry.set_address(address);
        entry.set_runs(count.runs);
        entry.set_jumps(count.jumps);
    }
    // Counts only grow, so the new bytes cover all of the old.
    if (lseek(file.get(), 0, SEEK_SET) != 0 || !stored.SerializeToFileDescriptor(file.get()))
        refuse_counts(path);
}

std::string lcov_of(const std::filesystem::path& folder) {
    std::set<std::string> records;
    for (const auto& entry : std::filesystem::directory_iterator{folder}) {
        const Descriptor file{open(entry.path().c_str(), O_RDONLY | O_CLOEXEC)};
        schema::StoredCoverage stored;
        if (!file || !stored.ParseFromFileDescriptor(file.get())) refuse_counts(entry.path());
        if (!stored.image().empty())
            records.insert(lcov_records(stored.image(), counts_in(stored)));
    }
    return fmt::format("{}", fmt::join(records, ""));
}

}  // namespace liftbench::emulator
