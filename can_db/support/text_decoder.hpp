#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace liftbench {

bool is_ascii(std::string_view text);

/// What becomes of a byte that is not valid in the encoding used.
enum class InvalidBytes : std::uint8_t {
    replaced,  ///< U+FFFD
    kept,      ///< the private character `kept_bytes_from` + the byte, so texts stay distinct
};

inline constexpr char16_t kept_bytes_from = 0xEF00;

/// The kept byte with which `text` begins, if any. It takes `kept_byte_size` bytes there.
std::optional<std::uint8_t> kept_byte(std::string_view text);
inline constexpr std::size_t kept_byte_size = 3;

/// Writes each kept byte as `\xNN`.
std::string show_kept_bytes(std::string_view text);

/// Turns a stream of bytes into UTF-8 with `\n` line ends.
class TextDecoder {
public:
    /// A byte-order mark at `start`, the stream's first bytes, overrides `encoding`. Throws
    /// UserError.
    TextDecoder(std::string_view start, const std::string& encoding,
                InvalidBytes invalid = InvalidBytes::replaced);
    ~TextDecoder();

    /// Appends to `text`. The first `bytes` must begin with `start`.
    void decode(std::string_view bytes, bool last, std::string& text);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace liftbench
