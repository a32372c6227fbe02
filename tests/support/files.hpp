#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::test {

/// The folder of public reference files beside the checkout. It need not exist.
inline std::filesystem::path shared_dir() { return LIFTBENCH_SHARED_DIR; }

/// A temporary folder that goes with this object.
class TempDir {
public:
    TempDir() {
        std::string pattern = std::filesystem::temp_directory_path() / "liftbench-XXXXXX";
        path_ = mkdtemp(pattern.data());
    }
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    std::filesystem::path write(const std::string& name, const std::string& bytes) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream{path_ / name, std::ios::binary} << bytes;
        return path_ / name;
    }

private:
    std::filesystem::path path_;
};

/// The message of the UserError that `action` throws, or "no error".
template <typename Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const UserError& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace liftbench::test
