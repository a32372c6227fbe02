#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/texts.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::dbc {
namespace {

constexpr int most_lines_named = 20;

}  // namespace

std::string Texts::shown(std::string_view text, int line) {
    const std::string escaped = show_kept_bytes(text);
    if (escaped != text && std::exchange(last_line_, line) != line &&
        ++lines_ <= most_lines_named) {
        warn_(
            {file_, line},
            fmt::format("{} is not valid text in the encoding used; give --encoding windows-1252, "
                        "or the file's own, such as GBK{}",
                        quote(escaped),
                        lines_ == most_lines_named ? ". Further such lines are not named" : ""));
    }
    return printable(escaped);
}

}  // namespace liftbench::dbc
