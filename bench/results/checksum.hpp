#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>
#include <zlib.h>

namespace liftbench::bench {

/// The CRC-32, as eight hexadecimal digits.
inline std::string checksum(std::string_view bytes) {
    return fmt::format("{:08x}",
                       crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace liftbench::bench
