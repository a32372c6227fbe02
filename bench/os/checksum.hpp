#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <zlib.h>

namespace liftbench::bench {

/// The CRC-32, as eight hexadecimal digits.
inline std::string checksum(std::string_view bytes) {
    return fmt::format("{:08x}",
                       crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// The checksum of the files' bytes, one file after the other. A file that cannot be read counts as
/// empty.
inline std::string checksum_of_files(const std::vector<std::filesystem::path>& files) {
    std::ostringstream bytes;
    for (const std::filesystem::path& file : files) {
        bytes.clear();
        bytes << std::ifstream{file, std::ios::binary}.rdbuf();
    }
    return checksum(bytes.view());
}

}  // namespace liftbench::bench
