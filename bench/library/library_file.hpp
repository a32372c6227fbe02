#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace liftbench::bench {

/// A user's shared library, read once and made ready to be loaded many times over.
class LibraryFile {
public:
    static constexpr std::size_t largest = std::size_t{256} << 20;

    /// Reads the file, and runs none of its code. Throws UserError if the file is not a library
    /// with the ABI's functions.
    explicit LibraryFile(std::filesystem::path path);

    /// The same for a library that is no firmware. `advice` says how to mend a missing function.
    LibraryFile(std::filesystem::path path, std::span<const std::string_view> functions,
                std::string_view advice);

    const std::filesystem::path& path() const { return path_; }
    const std::string& bytes() const { return bytes_; }

    /// Throws the UserError that names this file.
    [[noreturn]] void reject(const std::string& cause) const;

private:
    std::filesystem::path path_;
    std::string bytes_;
};

/// The loader knows a library by its path, and keeps some for good, such as one with a thread-local
/// object. For that reason each copy of a file in memory gets a spelling of the path of its own.
std::string unused_spelling(const std::string& path);

}  // namespace liftbench::bench
