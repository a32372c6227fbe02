#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

inline bool is_standard_output(std::string_view path) {
    return path == "-" || path == "/dev/stdout";
}

/// A file that replaces what was there only when it is whole. `-` is standard output, and a pipe or
/// a device is written as it is. All functions throw UserError.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);

    /// Writes over the first bytes, unless the file is written as it is.
    void rewrite_start(std::string_view bytes);

    void finish();

    /// Whether `finish` would replace a file whose bytes differ from those written.
    bool changes_a_file() const;

private:
    [[noreturn]] void fail() const;

    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path part_;  // empty if the target is written directly
    Descriptor file_;
};

inline void replace_file(const std::string& path, std::string_view bytes) {
    OutputFile file{path};
    file.write(bytes);
    file.finish();
}

}  // namespace liftbench::bench
