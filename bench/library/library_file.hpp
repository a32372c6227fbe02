#pragma once

#include <filesystem>
#include <string>

namespace liftbench::bench {

/// A user's shared library, read once and made ready to be loaded many times over.
class LibraryFile {
public:
    static constexpr std::size_t largest = std::size_t{256} << 20;

    /// Reads the file, and runs none of its code. Throws UserError if the file is not a library
    /// with the ABI's functions.
    explicit LibraryFile(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }
    const std::string& bytes() const { return bytes_; }

    /// Throws the UserError that names this file.
    [[noreturn]] void reject(const std::string& cause) const;

private:
    std::filesystem::path path_;
    std::string bytes_;
};

}  // namespace liftbench::bench
