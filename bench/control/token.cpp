#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <fmt/format.h>
#include <sys/random.h>

#include <liftbench/bench/control/token.hpp>

namespace liftbench::bench {

std::string new_token() {
    std::array<std::uint8_t, 16> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0)
        throw std::system_error{errno, std::generic_category(), "getentropy"};
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool same_secret(std::string_view given, std::string_view secret) {
    if (given.size() != secret.size()) return false;
    volatile int difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i)
        difference = difference | (given[i] ^ secret[i]);
    return difference == 0;
}

}  // namespace liftbench::bench
