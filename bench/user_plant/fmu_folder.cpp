#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/user_plant/fmu_folder.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

FmuFolder::FmuFolder(const std::filesystem::path& fmu, const Location& where) : owner_{getpid()} {
    constexpr Duration patience = 10min;
    std::string name = absolute(std::filesystem::temp_directory_path()) / "liftbench-fmu-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw InputError{where, fmt::format("cannot make {} to unpack the FMU: {}; set TMPDIR",
                                            printable(name), std::strerror(errno))};
    path_ = name;
    try {
        ChildProcess unpacker{{product_prefix() / "lib/liftbench/unpack-fmu", absolute(fmu), name}};
        const std::optional<std::string> ending = unpacker.ending(patience);
        if (ending && unpacker.succeeded()) return;
        std::string cause = "cannot be unpacked: the unpacker " + ending.value_or("hangs");
        unpacker.read_output([&](std::string_view line) { cause = printable(line); }, true);
        throw InputError{where, fmt::format("{} {}", printable(fmu.filename().string()), cause)};
    } catch (...) {
        remove();
        throw;
    }
}

void FmuFolder::remove() const {
    std::error_code ignored;
    if (getpid() == owner_) remove_all(path_, ignored);
}

}  // namespace liftbench::bench
