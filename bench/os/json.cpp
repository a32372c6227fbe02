#include <cmath>
#include <cstdint>

#include <liftbench/bench/os/json.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

std::string json_string(std::string_view text) { return Json(printable(text)).dump(); }

Json json_number(double value) {
    const bool whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
    return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json json_rounded(double value, int decimals) {
    const double scale = std::pow(10.0, decimals);
    return json_number(std::round(value * scale) / scale);
}

Json parse_json_or_null(std::string_view text) {
    Json value = Json::parse(text, nullptr, false);
    return value.is_discarded() ? Json{} : value;
}

std::string json_line(const Json& value) { return value.dump() + '\n'; }

}  // namespace liftbench::bench
