#pragma once

#include <string>
#include <string_view>

namespace liftbench::bench {

/// 128 random bits from the kernel, in hex.
std::string new_token();

/// Compares two secrets in constant time, which does not reveal where they differ.
bool same_secret(std::string_view given, std::string_view secret);

}  // namespace liftbench::bench
