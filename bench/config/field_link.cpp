#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/config/field_link.hpp>
#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// Allows for factors that a DBC gives to only so many digits.
constexpr double scale_tolerance = 1e-6;

std::string amount(const dbc::Signal& field, double raw) {
    return fmt::format("{:.6g}{}{}", raw * field.factor, field.unit.empty() ? "" : " ", field.unit);
}

class LinkReader {
public:
    explicit LinkReader(const LinkSource& source)
        : source_{source}, field_{source.field}, signal_{source.signal} {}

    FieldLink read() {
        if (field_.kind == dbc::Signal::Kind::flag || field_.kind == dbc::Signal::Kind::choice) {
            read_choices();
        } else {
            read_number();
        }
        return link_;
    }

private:
    [[noreturn]] void reject(const std::string& cause, const std::string& key = "") const {
        throw InputError{source_.lines.of(source_.path + "." + key), cause};
    }

    std::int64_t choice_count() const { return field_.most + 1; }

    void read_choices() {
        const Transform& transform = source_.text.transform;
        const bool is_flag = field_.kind == dbc::Signal::Kind::flag;
        if (!source_.text.is_plain && !(transform.negates && is_flag))
            reject(fmt::format("{} is a {}, and takes no {}; give its \"values\"",
                               source_.field_name, is_flag ? "flag" : "choice",
                               transform.negates ? "\"not\"" : "arithmetic"));
        if (transform.negates && !source_.entry.values().empty())
            reject("\"not\" and \"values\" both say what is true; remove one");
        std::vector<std::optional<std::uint64_t>> bits(static_cast<std::size_t>(choice_count()));
        for (int i = 0; i < source_.entry.values_size(); ++i) {
            const Location at = source_.lines.of(fmt::format("{}.values.{}", source_.path, i));
            const auto& given = source_.entry.values(i);
            auto& slot = bits.at(static_cast<std::size_t>(parse_field(field_, given.choice(), at)));
            if (slot) throw InputError{at, quote(given.choice()) + " has a value already"};
            slot = dbc::parse_raw(signal_, given.value(), dbc::Reach::limits, at)[0];
        }
        for (std::int64_t raw = 0; raw < choice_count(); ++raw) {
            std::optional<std::uint64_t> value = bits[static_cast<std::size_t>(raw)];
            if (source_.entry.values().empty())
                value = usual_bits(transform.negates ? 1 - raw : raw);
            if (!value) refuse_choice(raw);
            const auto same = std::ranges::find(link_.choices, *value);
            if (same != link_.choices.end())
                reject(fmt::format("{} and {} of {} have the same value; give each its own",
                                   format_field(field_, same - link_.choices.begin()),
                                   format_field(field_, raw), source_.field_name),
                       "values");
            link_.choices.push_back(*value);
        }
    }

    /// Without `values`, a choice takes the signal's label of its name. If the signal has no
    /// labels, or the field is a flag, it takes its own number.
    std::optional<std::uint64_t> usual_bits(std::int64_t raw) const {
        if (field_.kind == dbc::Signal::Kind::choice && signal_.labels &&
            !signal_.labels->empty()) {
            const std::string name = format_field(field_, raw);
            if (!dbc::names_a_label(signal_, name)) return std::nullopt;
            return dbc::parse_raw(signal_, name, dbc::Reach::bits,
                                  source_.lines.of(source_.path))[0];
        }
        const std::optional<dbc::Raw> own = dbc::raw_of_physical(signal_, static_cast<double>(raw));
        if (own && dbc::is_allowed(signal_, *own)) return (*own)[0];
        return std::nullopt;
    }

    [[noreturn]] void refuse_choice(std::int64_t raw) const {
        std::vector<std::string> example;
        example.reserve(static_cast<std::size_t>(choice_count()));
        for (std::int64_t each = 0; each < choice_count(); ++each)
            example.push_back(fmt::format("{}: {}", format_field(field_, each), each));
        reject(fmt::format("{} of {} has no value in {}; give each choice one that fits, as in "
                           "{{signal: {}, values: {{{}}}}}",
                           format_field(field_, raw), source_.field_name, source_.signal_name,
                           source_.signal_name, fmt::join(example, ", ")),
               "values");
    }

    /// How many of the field's units one of the signal's is. A factor in the map takes the place
    /// of this.
    double unit_factor() const {
        if (source_.text.scales || field_.unit.empty() || signal_.unit.empty()) return 1;
        const Location at = source_.lines.of(source_.path);
        for (const std::string_view base : {"m", "m/s", "lb", "s"}) {
            if (is_unit(field_.unit, base) && is_unit(signal_.unit, base))
                return parse_quantity("1" + signal_.unit, base, at) /
                       parse_quantity("1" + field_.unit, base, at);
        }
        reject(
            fmt::format("{} is in {}, which the bench cannot turn into the {} of {}; give the "
                        "factor, as in \"{} * FACTOR\"",
                        source_.signal_name, quote(signal_.unit), field_.unit, source_.field_name,
                        source_.signal_name));
    }

    void read_number() {
        const Transform& transform = source_.text.transform;
        if (transform.negates || !source_.entry.values().empty())
            reject(fmt::format("{} is a number, and takes no {}", source_.field_name,
                               transform.negates ? "\"not\"" : "\"values\""));
        const double factor = unit_factor() * transform.factor;
        link_.scale = signal_.factor * factor / field_.factor;
        link_.shift = (signal_.offset * factor + transform.offset) / field_.factor;
        if (!std::isnormal(link_.scale) || !std::isfinite(link_.shift))
            reject(source_.signal_name + " has no usable factor");
        const FieldNeed& need = source_.need;
        if (need.optional) return;
        link_.grain = need.grain;
        const bool is_whole = signal_.type != dbc::Signal::Type::floating;
        if (is_whole) link_.landmarks = need.landmarks;
        require_range(factor);
        if (is_whole && std::abs(link_.scale) > need.coarsest_step * (1 + scale_tolerance))
            refuse("has steps of " + amount(field_, std::abs(link_.scale)));
        require_round_trip();
    }

    void require_range(double factor) const {
        const dbc::Signal::Limits held = dbc::range_of(signal_);
        const auto as_raw = [&](double physical) {
            return (physical * factor + source_.text.transform.offset) / field_.factor;
        };
        const double least = std::min(as_raw(held.least), as_raw(held.most));
        const double most = std::max(as_raw(held.least), as_raw(held.most));
        constexpr double rounding = 0.5;
        if (least > static_cast<double>(source_.need.least) + rounding ||
            most < static_cast<double>(source_.need.most) - rounding)
            refuse(fmt::format("holds {} to {}", amount(field_, least), amount(field_, most)));
    }

    /// Steps as large as the field's own lose values if they lie halfway between those.
    void require_round_trip() const {
        const FieldNeed& need = source_.need;
        if (need.coarsest_step > static_cast<double>(need.grain)) return;
        const MessageInfo message{{.length = sizeof(Payload), .signals = {field_}}};
        MessageInfo mapped = message;
        mapped.links = {link_};
        const MessageInfo carrier{{.signals = {signal_}}};
        constexpr std::int64_t most_tried = 10'000;
        for (std::int64_t raw = need.least;
             raw <= std::min(need.most, need.least + most_tried * need.grain); raw += need.grain) {
            Frame value;
            BusFrame frame;
            dbc::set_raw_value(field_, value.data, raw);
            pack(mapped, value, carrier, frame);
            if (dbc::raw_value(field_, unpack(mapped, carrier, frame).data) != raw)
                refuse("cannot hold " + amount(field_, static_cast<double>(raw)));
        }
    }

    [[noreturn]] void refuse(const std::string& lack) const {
        reject(fmt::format("{} {}, and {} needs {}", source_.signal_name, lack, source_.field_name,
                           describe_need(field_, source_.need)));
    }

    const LinkSource& source_;
    const dbc::Signal& field_;
    const dbc::Signal& signal_;
    FieldLink link_;
};

}  // namespace

FieldLink link_field(const LinkSource& source) { return LinkReader{source}.read(); }

std::string describe_need(const dbc::Signal& field, const FieldNeed& need) {
    return fmt::format("{:.6g} to {}, in steps of {}{}",
                       static_cast<double>(need.least) * field.factor,
                       amount(field, static_cast<double>(need.most)),
                       amount(field, need.coarsest_step), need.coarsest_step > 1 ? " or less" : "");
}

}  // namespace liftbench::bench
