#pragma once

#include <filesystem>

#include <sys/types.h>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// An FMU, unpacked into a temporary folder. The process that made the folder removes it.
class FmuFolder {
public:
    /// Throws InputError, as `where`.
    FmuFolder(const std::filesystem::path& fmu, const Location& where);
    FmuFolder(const FmuFolder&) = delete;
    FmuFolder& operator=(const FmuFolder&) = delete;
    ~FmuFolder() { remove(); }

    const std::filesystem::path& path() const { return path_; }

private:
    void remove() const;

    std::filesystem::path path_;
    pid_t owner_;
};

}  // namespace liftbench::bench
