#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace liftbench {

bool is_ascii(std::string_view text);

/// Turns a stream of bytes into UTF-8 with `\n` line ends. Invalid bytes become U+FFFD.
class TextDecoder {
public:
    /// A byte-order mark at `start`, the stream's first bytes, overrides `encoding`. Throws
    /// UserError.
    TextDecoder(std::string_view start, const std::string& encoding);
    ~TextDecoder();

    /// Appends to `text`. The first `bytes` must begin with `start`.
    void decode(std::string_view bytes, bool last, std::string& text);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace liftbench
