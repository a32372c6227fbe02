#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// A file with a body that only grows, and after it a tail that is replaced each time. All
/// functions throw UserError.
class FileWithTail {
public:
    explicit FileWithTail(const std::filesystem::path& path);

    /// If the disk is full, the file is left as it was.
    void append(std::string_view body, std::string tail);

    /// Writes over the first bytes of the body.
    void rewrite_start(std::string_view text);

private:
    int write_at(std::size_t offset, std::string_view text);
    void check(int error) const;

    std::filesystem::path path_;
    Descriptor file_;
    std::size_t body_size_ = 0;
    std::string tail_;
};

}  // namespace liftbench::bench
