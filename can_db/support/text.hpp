#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/support/error.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>

namespace liftbench {

/// Reads a file as UTF-8 with `\n` line ends. A byte-order mark overrides `encoding`. Throws
/// UserError, also for a file of over `max_bytes`.
std::string read_text(const std::filesystem::path& path, const std::string& encoding,
                      std::size_t max_bytes, InvalidBytes invalid = InvalidBytes::replaced);

/// Throws if `text` holds what `read_text` makes of invalid bytes.
void require_decoded(std::string_view text, const Location& where);

/// Rewrites every kind of Unicode space, and the zero-width ones, as a plain space. Tabs stay.
std::string plain_spaces(std::string_view text);

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);

/// Escapes control characters and invalid UTF-8 as `\xNN`, so that a user's text cannot drive a
/// terminal.
std::string printable(std::string_view text);

/// A user's text for a message: printable, in quotes, and cut short if it is long.
std::string quote(std::string_view text);

/// A count with its noun: `1 frame`, `2 frames`. `plural` is for a noun that takes no plain s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// Words as one line that a POSIX shell reads back as the same words.
std::string shell_line(std::span<const std::string> words);

/// The choice of which `word` could be a misspelling.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& choices,
                                   bool however_far = false);

/// The end of a message about an unknown `word`: the nearest choice, or all of them.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

/// Whether `name` is `pattern`, or fits it as a shell's pattern. Letter case is ignored.
bool matches(std::string_view pattern, std::string_view name);

}  // namespace liftbench
