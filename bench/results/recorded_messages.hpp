#pragma once

// The messages of a bench's DBCs, as the `Definitions` of a recording.

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <liftbench/bench/results/recording.hpp>

namespace liftbench::recording {
class Definitions;
}

namespace liftbench::bench::recorded {

/// The most labels, signals and messages together that a reader takes.
inline constexpr std::size_t most_definitions = 2'000'000;

/// A text as a recording holds it: cut at 64 KiB, and valid UTF-8, as Protobuf's strings must be.
std::string stored_text(std::string_view text);

/// Hands `write` the messages in parts, each of which fits a record. Returns how many labels,
/// signals and messages those have.
std::size_t store_messages(const MessageSet& messages,
                           const std::function<void(const recording::Definitions&)>& write);

/// Puts the messages together from the parts that `read` gives, for the nodes and buses of
/// `header`. Throws DamagedRecord.
MessageSet restore_messages(const Header& header,
                            const std::function<recording::Definitions()>& read);

}  // namespace liftbench::bench::recorded
