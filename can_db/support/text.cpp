#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/format.h>
#include <fnmatch.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <liftbench/can_db/support/text.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>

namespace liftbench {
namespace {

std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes) {
    const auto unreadable = [&] {
        return InputError{{path.string()}, fmt::format("cannot read: {}", std::strerror(errno))};
    };
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rb"),
                                                               &std::fclose};
    if (!file) throw unreadable();
    std::string bytes;
    std::array<char, 16384> block{};
    while (std::feof(file.get()) == 0) {
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
        if (std::ferror(file.get()) != 0) throw unreadable();
        if (bytes.size() > max_bytes) {
            throw InputError{{path.string()},
                             fmt::format("larger than the limit of {} KiB", max_bytes / 1024)};
        }
    }
    return bytes;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, const std::string& encoding,
                      std::size_t max_bytes, InvalidBytes invalid) {
    const std::string bytes = read_bytes(path, max_bytes);
    std::string text;
    TextDecoder{bytes, encoding, invalid}.decode(bytes, true, text);
    return text;
}

void require_decoded(std::string_view text, const Location& where) {
    if (text.find("\uFFFD") == std::string_view::npos &&
        text.find('\0') == std::string_view::npos) {
        return;
    }
    throw InputError{where,
                     "this line is not valid text in the encoding used; save the file as UTF-8, or "
                     "name its encoding with --encoding (such as windows-1252 or UTF-16LE)"};
}

std::string plain_spaces(std::string_view text) {
    icu::UnicodeString wide =
        icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
    for (std::int32_t i = 0; i < wide.length(); ++i) {
        const char16_t c = wide[i];
        const bool space = u_isUWhiteSpace(c) != 0 || c == u'\u200B' || c == u'\uFEFF';
        if (space && c != u'\n' && c != u'\t') wide.setCharAt(i, u' ');
    }
    std::string result;
    wide.toUTF8String(result);
    return result;
}

std::string lower(std::string_view text) {
    std::string result{text};
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string printable(std::string_view text) {
    std::string result;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    const auto size = static_cast<std::int32_t>(text.size());
    for (std::int32_t next = 0; next < size;) {
        const std::int32_t start = next;
        UChar32 c = 0;
        U8_NEXT(bytes, next, size, c);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
        const bool plain = c == '\t' || (c >= 0 && u_isISOControl(c) == 0);
        for (std::int32_t i = start; i < next; ++i) {
            result += plain ? std::string(1, static_cast<char>(bytes[i]))
                            : fmt::format("\\x{:02x}", bytes[i]);
        }
    }
    return result;
}

std::string quote(std::string_view text) {
    std::size_t end = 60;
    if (text.size() <= end) return '"' + printable(text) + '"';
    while (end > 0 && U8_IS_TRAIL(text[end])) --end;
    return '"' + printable(text.substr(0, end)) + "...\"";
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
    if (count != 1 && !plural.empty()) return fmt::format("{} {}", count, plural);
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_line(std::span<const std::string> words) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::strchr("%+,-./:=@_", c) != nullptr;
    };
    std::string line;
    for (const std::string& word : words) {
        if (!line.empty()) line += ' ';
        if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) {
            line += word;
            continue;
        }
        line += '\'';
        for (const char c : word) line += c == '\'' ? std::string{"'\\''"} : std::string{c};
        line += '\'';
    }
    return line;
}

bool matches(std::string_view pattern, std::string_view name) {
    if (pattern.find('[') != std::string_view::npos && lower(pattern) == lower(name)) return true;
    return fnmatch(std::string{pattern}.c_str(), std::string{name}.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace liftbench
