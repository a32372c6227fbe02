#include <algorithm>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/draft.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::dbc {
namespace {

constexpr std::uint64_t longest_message = 65535;
constexpr std::size_t longest_name = 1000;
constexpr int deepest_multiplexing = 32;
constexpr std::size_t most_of_one_name = 256;
constexpr std::uint64_t extended_bit = 1U << 31;

/// A unit that goes on in the next line has one space there.
std::string in_one_line(std::string_view unit) {
    std::string joined;
    for (unit = trim(unit); !unit.empty();) {
        const std::string_view part = unit.substr(0, unit.find('\n'));
        (joined += joined.empty() ? "" : " ") += trim(part);
        unit = trim(unit.substr(part.size()));
    }
    return joined;
}

/// Whether two signals have a byte in common.
bool share_a_byte(const Signal& a, const Signal& b) {
    return a.first_bit / 8 < b.bytes_needed() && b.first_bit / 8 < a.bytes_needed();
}

/// Whether two signals have a bit in common. Those of different byte orders are judged by bytes.
bool overlap(const Signal& a, const Signal& b) {
    if (a.big_endian != b.big_endian) return share_a_byte(a, b);
    return a.first_bit < b.first_bit + b.bits && b.first_bit < a.first_bit + a.bits;
}

std::uint64_t take_up_to(Statement& statement, std::string_view what, std::uint64_t most) {
    const std::uint64_t value = statement.take_whole(what);
    if (value > most) throw Malformed{fmt::format("{} must be from 0 to {}", what, most)};
    return value;
}

/// The two numbers of `[0|255]`, after its bracket. Files write `[0|0]` for no limits.
std::optional<Signal::Limits> take_limits(Statement& statement) {
    const std::span<const Token> rest = statement.rest();
    statement.skip_past(']');
    if (rest.size() < 4 || !rest[1].is_mark('|') || !rest[3].is_mark(']')) return std::nullopt;
    const std::optional<double> first = to_double(rest[0].text);
    const std::optional<double> last = to_double(rest[2].text);
    if (!first || !last || (first == 0 && last == 0)) return std::nullopt;
    return Signal::Limits{std::min(*first, *last), std::max(*first, *last)};
}

}  // namespace

void take_nodes(const Statement& statement, Texts& texts, std::vector<std::string>& nodes) {
    constexpr std::size_t most_nodes = 1000;
    for (const Token& token : statement.rest()) {
        if (token.is_mark(',')) continue;
        if (token.kind != Token::Kind::word)
            throw Malformed{fmt::format("expected a node's name, not {}", quote(token.text))};
        if (lower(token.text) == "vector__xxx" || nodes.size() == most_nodes) continue;
        std::string name = texts.shown(token.text.substr(0, longest_name), statement.line);
        if (std::ranges::count(nodes, name) == 0) nodes.push_back(std::move(name));
    }
}

Draft::Draft(Statement& statement, const std::string& file, const Warn& warn_of, Texts& texts)
    : line{statement.line}, file_{&file}, warn_{&warn_of}, texts_{&texts} {
    number_ = statement.take_whole("the ID, in decimal");
    if (number_ >= 0 - extended_bit) number_ &= UINT32_MAX;  // written as a signed 32-bit number
    if (number_ > UINT32_MAX) throw Malformed{"the ID has over 32 bits"};
    message.name = checked_name(statement.take_word("the message's name"), line);
    statement.take_mark(':');
    message.length = take_up_to(statement, "the length", longest_message);
    message.line = line;
    take_nodes(statement, texts, message.senders);

    if (message.name == "VECTOR__INDEPENDENT_SIG_MSG" || (number_ & ~extended_bit) == 1U << 30)
        return;
    const auto number = static_cast<std::uint32_t>(number_ & 0x1FFFFFFF);
    message.id = number_ <= 0x7FF ? FrameId::standard(number) : FrameId::extended(number);
    if (message.id.raw() != number_) {
        warn(line, fmt::format("the ID of {} is taken as the extended {:08X}, which is written {}",
                               message.name, number, message.id.raw()));
    }
}

std::string Draft::checked_name(std::string_view word, int at) const {
    if (word.size() > longest_name)
        throw Malformed{fmt::format("the name is over the limit of {} bytes", longest_name)};
    return texts_->shown(word, at);
}

void Draft::read_role(std::string_view word, Notes& notes) const {
    const bool bare = word == "M" || word == "m";
    if (word == "m") warn(notes.line, "\"m\" without a number is taken as \"M\", a multiplexer");
    notes.marked_multiplexer = bare || word.ends_with('M');
    if (bare) return;
    if (word.starts_with('m') || word.starts_with('M'))
        notes.when = to_whole(word.substr(1, word.size() - (notes.marked_multiplexer ? 2 : 1)));
    if (!notes.when)
        throw Malformed{fmt::format("expected \":\", or M, m1 or m1M, not {}", quote(word))};
}

void Draft::add_signal(Statement& statement) {
    Signal signal{.kind = Signal::Kind::mixed};
    Notes notes{statement.line};
    const std::string_view name = statement.take_word("the signal's name");
    signal.name = checked_name(name, notes.line);
    if (statement.at(Token::Kind::word)) read_role(statement.take_word("a role"), notes);
    statement.take_mark(':');
    const std::size_t start = take_up_to(statement, "the start bit", 8 * longest_message);
    statement.take_mark('|');
    signal.bits = take_up_to(statement, "the size in bits", 8 * longest_message);
    statement.take_mark('@');
    std::string form{statement.take_word("the byte order and sign")};
    if (form.size() == 1) form += statement.take_word("the sign");
    if (form != "0+" && form != "0-" && form != "1+" && form != "1-")
        throw Malformed{fmt::format("expected 0+, 0-, 1+ or 1- after @, not {}", quote(form))};
    signal.big_endian = form[0] == '0';
    signal.first_bit = signal.big_endian ? start ^ 7U : start;
    if (form[1] == '-') signal.type = Signal::Type::signed_integer;
    statement.take_mark('(');
    signal.factor = statement.take_number("the factor");
    statement.take_mark(',');
    signal.offset = statement.take_number("the offset");
    if (statement.skip(","))
        throw Malformed{"factor and offset need a decimal point, not a comma: (0.5,0)"};
    statement.take_mark(')');
    if (statement.skip("[")) signal.limits = take_limits(statement);
    if (statement.at(Token::Kind::string))
        signal.unit = checked_name(in_one_line(statement.take_string("the unit")), notes.line);
    take_nodes(statement, *texts_, message.receivers);

    if (signal.bits == 0) {
        warn(notes.line, fmt::format("{} has no bits, and is left out", signal.name));
        return;
    }
    if (signal.bytes_needed() > message.length && !is_unattached()) {
        warn(notes.line, fmt::format("{} needs {} bytes, and {} has {}", signal.name,
                                     signal.bytes_needed(), message.name, message.length));
    }
    std::vector<std::size_t>& namesakes = by_name_[name];
    if (namesakes.size() == most_of_one_name)
        throw Malformed{fmt::format("at most {} signals may share a name", most_of_one_name)};
    namesakes.push_back(notes_.size());
    notes_.push_back(std::move(notes));
    message.signals.push_back(std::move(signal));
}

const std::vector<std::size_t>& Draft::signals_named(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end())
        throw Malformed{fmt::format("{} has no signal {}", message.name, quote(name))};
    return found->second;
}

std::size_t Draft::namesake_for(const std::vector<std::size_t>& namesakes,
                                const std::vector<Signal::Range>& cases) const {
    const auto found = std::ranges::find_if(namesakes, [&](std::size_t signal) {
        const std::optional<std::uint64_t> when = notes_[signal].when;
        return std::ranges::any_of(
            cases, [&](Signal::Range range) { return when >= range.first && when <= range.last; });
    });
    return found != namesakes.end() ? *found : namesakes.front();
}

void Draft::add_cases(std::size_t signal, std::size_t multiplexer,
                      const std::vector<Signal::Range>& cases) {
    Signal& inner = message.signals[signal];
    if (inner.multiplexer != multiplexer) inner.cases.clear();
    inner.multiplexer = multiplexer;
    inner.cases.insert(inner.cases.end(), cases.begin(), cases.end());
}

/// A multiplexer such as `m1M` must select something. Without SG_MUL_VAL_ it is taken to select
/// every signal that it can.
void Draft::connect_to_inner_multiplexer(std::size_t inner) {
    const Signal& selector = message.signals[inner];
    for (std::size_t i = 0; i < notes_.size(); ++i) {
        const Signal& signal = message.signals[i];
        const std::optional<std::uint64_t> when = notes_[i].when;
        if (!when || notes_[i].marked_multiplexer || signal.multiplexer ||
            overlap(signal, selector) || (selector.bits < 64 && *when >> selector.bits != 0))
            continue;
        add_cases(i, inner, {{*when, *when}});
        warn_of_guess(i, inner);
    }
}

void Draft::warn_of_guess(std::size_t signal, std::size_t multiplexer) const {
    warn(notes_[signal].line,
         fmt::format("no SG_MUL_VAL_ names the multiplexer of {}; it is taken as {}",
                     message.signals[signal].name, message.signals[multiplexer].name));
}

/// What is still not placed then belongs to the outermost multiplexer.
void Draft::connect_multiplexers() {
    for (const Signal& signal : message.signals) {
        if (signal.multiplexer) message.signals[*signal.multiplexer].selects = true;
    }
    std::vector<std::size_t> outermost;
    std::vector<std::size_t> idle_inner;
    for (std::size_t i = 0; i < notes_.size(); ++i) {
        if (!notes_[i].marked_multiplexer) continue;
        if (!notes_[i].when && !message.signals[i].multiplexer) outermost.push_back(i);
        if (notes_[i].when && !message.signals[i].selects) idle_inner.push_back(i);
    }
    if (idle_inner.size() == 1) connect_to_inner_multiplexer(idle_inner.front());
    for (std::size_t i = 0; i < notes_.size(); ++i) {
        const Signal& signal = message.signals[i];
        const std::optional<std::uint64_t> when = notes_[i].when;
        if (when && !signal.multiplexer && outermost.empty()) {
            warn(notes_[i].line, signal.name + " has no multiplexer, so it is always decoded");
        } else if (when && !signal.multiplexer) {
            add_cases(i, outermost.front(), {{*when, *when}});
            if (outermost.size() > 1 || idle_inner.size() > 1) warn_of_guess(i, outermost.front());
        }
        if (signal.multiplexer) message.signals[*signal.multiplexer].selects = true;
    }
}

void Draft::check_nesting() const {
    for (std::size_t i = 0; i < notes_.size(); ++i) {
        int depth = 0;
        for (auto outer = message.signals[i].multiplexer; outer;
             outer = message.signals[*outer].multiplexer) {
            if (++depth <= deepest_multiplexing) continue;
            throw InputError{{*file_, notes_[i].line},
                             fmt::format("the multiplexers of {} go round in a circle, or over {} "
                                         "deep; check its SG_MUL_VAL_",
                                         message.signals[i].name, deepest_multiplexing)};
        }
    }
}

/// Signals may share a name only if no frame can hold both.
void Draft::make_names_differ() {
    const auto exclude = [](const Signal& a, const Signal& b) {
        return a.multiplexer && a.multiplexer == b.multiplexer && a.cases.size() == 1 &&
               b.cases.size() == 1 &&
               (a.cases[0].last < b.cases[0].first || b.cases[0].last < a.cases[0].first);
    };
    std::map<std::string, std::vector<const Signal*>> named;
    for (const Signal& signal : message.signals) named[signal.name];
    for (std::size_t i = 0; i < notes_.size(); ++i) {
        Signal& signal = message.signals[i];
        std::vector<const Signal*>& earlier = named[signal.name];
        const bool clash = earlier.size() >= most_of_one_name ||
                           std::ranges::any_of(earlier, [&](const Signal* other) {
                               return !exclude(signal, *other);
                           });
        earlier.push_back(&signal);
        if (!clash) continue;
        std::string name = fmt::format("{}_{}", signal.name, earlier.size());
        while (!named.try_emplace(name).second) name += '_';
        warn(notes_[i].line, fmt::format("{} has another signal {}, so this one is called {}",
                                         message.name, signal.name, name));
        signal.name = name;
    }
}

Message Draft::finish(const AttributeRules& rules, const Attributes& network) {
    rules.apply(attributes, network, message);
    for (std::size_t i = 0; i < notes_.size(); ++i)
        rules.apply(notes_[i].attributes, message.signals[i], message);
    connect_multiplexers();
    check_nesting();
    make_names_differ();
    return std::move(message);
}

}  // namespace liftbench::dbc
