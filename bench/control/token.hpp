#pragma once

#include <string>
#include <string_view>

namespace liftbench::bench {

/// 128 bits from the kernel, in hex.
std::string new_token();

/// Compares in a time that tells nothing of where the two differ.
bool same_secret(std::string_view given, std::string_view secret);

}  // namespace liftbench::bench
