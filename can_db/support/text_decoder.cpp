#include <array>
#include <utility>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <liftbench/can_db/support/text.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>

namespace liftbench {
namespace {

void keep_bytes(const void* /*context*/, UConverterToUnicodeArgs* conversion, const char* bytes,
                std::int32_t count, UConverterCallbackReason reason, UErrorCode* status) {
    if (reason > UCNV_IRREGULAR) return;
    std::u16string kept;
    for (const char byte : std::string_view{bytes, static_cast<std::size_t>(count)})
        kept += static_cast<char16_t>(kept_bytes_from + static_cast<std::uint8_t>(byte));
    *status = U_ZERO_ERROR;
    ucnv_cbToUWriteUChars(conversion, kept.data(), count, 0, status);
}

}  // namespace

// In UTF-8, U+EF00 to U+EFFF are EE BC 80 to EE BF BF.
std::optional<std::uint8_t> kept_byte(std::string_view text) {
    if (text.size() < kept_byte_size || text[0] != '\xEE' || (text[1] & 0xFC) != 0xBC)
        return std::nullopt;
    return static_cast<std::uint8_t>((text[1] & 0x03) << 6 | (text[2] & 0x3F));
}

std::string show_kept_bytes(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const std::optional<std::uint8_t> byte = kept_byte(text);
        shown += byte ? fmt::format("\\x{:02x}", *byte) : std::string{text.front()};
        text.remove_prefix(byte ? kept_byte_size : 1);
    }
    return shown;
}

// The loop has no early exit, so that it is vectorised.
bool is_ascii(std::string_view text) {
    std::uint8_t bits = 0;
    for (const char c : text) bits |= static_cast<std::uint8_t>(c);
    return bits < 0x80;
}

struct TextDecoder::State {
    icu::LocalUConverterPointer from;
    icu::LocalUConverterPointer to;
    std::int32_t mark = 0;
    std::array<UChar, 1024> pivot{};
    UChar* pivot_read = pivot.data();
    UChar* pivot_write = pivot.data();
    bool after_return = false;

    /// ASCII is UTF-8 already, and ICU would spend a seventh of the time of decoding a log on it.
    bool passes_unchanged(std::string_view bytes) const {
        UErrorCode status = U_ZERO_ERROR;
        return ucnv_getType(from.getAlias()) == UCNV_UTF8 &&
               ucnv_toUCountPending(from.getAlias(), &status) == 0 && is_ascii(bytes);
    }

    void append(std::string_view block, std::string& text) {
        while (!block.empty()) {
            if (std::exchange(after_return, false) && block.front() == '\n') block.remove_prefix(1);
            const std::size_t end = block.find('\r');
            text += block.substr(0, end);
            if (end == std::string_view::npos) return;
            text += '\n';
            after_return = true;
            block.remove_prefix(end + 1);
        }
    }
};

TextDecoder::TextDecoder(std::string_view start, const std::string& encoding, InvalidBytes invalid)
    : state_{std::make_unique<State>()} {
    UErrorCode status = U_ZERO_ERROR;
    const std::string head{start.substr(0, 8)};
    const char* marked = ucnv_detectUnicodeSignature(
        head.data(), static_cast<std::int32_t>(head.size()), &state_->mark, &status);
    state_->from.adoptInstead(ucnv_open(marked != nullptr ? marked : encoding.c_str(), &status));
    state_->to.adoptInstead(ucnv_open("UTF-8", &status));
    if (invalid == InvalidBytes::kept)
        ucnv_setToUCallBack(state_->from.getAlias(), keep_bytes, nullptr, nullptr, nullptr,
                            &status);
    if (U_FAILURE(status) != 0) {
        throw UserError{fmt::format("--encoding: {} is unknown; try UTF-8, UTF-16 or windows-1252",
                                    quote(encoding))};
    }
}

TextDecoder::~TextDecoder() = default;

void TextDecoder::decode(std::string_view bytes, bool last, std::string& text) {
    State& state = *state_;
    bytes.remove_prefix(static_cast<std::size_t>(std::exchange(state.mark, 0)));
    if (!last && state.passes_unchanged(bytes)) return state.append(bytes, text);
    const char* source = bytes.empty() ? "" : bytes.data();
    const char* const end = source + bytes.size();
    std::array<char, 16384> block{};
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (std::exchange(status, U_ZERO_ERROR) == U_BUFFER_OVERFLOW_ERROR) {
        char* target = block.data();
        ucnv_convertEx(state.to.getAlias(), state.from.getAlias(), &target, target + block.size(),
                       &source, end, state.pivot.data(), &state.pivot_read, &state.pivot_write,
                       state.pivot.data() + state.pivot.size(), 0, static_cast<UBool>(last),
                       &status);
        state.append({block.data(), target}, text);
    }
}

}  // namespace liftbench
