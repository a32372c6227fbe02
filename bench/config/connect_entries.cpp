#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <liftbench/bench/config/bench_source.hpp>
#include <liftbench/bench/config/connect_entries.hpp>
#include <liftbench/bench/config/transform_text.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr int most_connections = 10'000;

Signal one_signal(std::string_view name, const RunSpec& spec, const Location& where) {
    const std::vector<Signal> found = find_signals(trim(name), spec.signal_scope(), where);
    if (found.size() > 1)
        throw InputError{where, fmt::format("{} fits {} signals; give each a line of its own",
                                            quote(name), found.size())};
    const Signal& signal = found.front();
    if (signal.source != Signal::Source::plant && signal.source != Signal::Source::message)
        throw InputError{where,
                         fmt::format("{} is no signal of a frame or of the plant", quote(name))};
    if (signal.message != nullptr &&
        (!signal.message->fits_a_frame() || signal.field->bytes_needed() > signal.message->length))
        throw InputError{where, signal.name() + " is in no single frame"};
    return signal;
}

void require_target(const Signal& to, const RunSpec& spec, const Location& where) {
    const auto refuse = [&](const std::string& cause) {
        throw InputError{where, fmt::format("{} {}", to.name(), cause)};
    };
    if (to.source == Signal::Source::plant) {
        if (!spec.plant->is_input(to.place))
            refuse("is an output of the plant; what is driven stands on the left");
        return;
    }
    const MessageInfo& message = *to.message;
    if (!message.node) refuse("has no sender on this bench");
    const NodeSpec& node = spec.bench.nodes[message.node.value_or(0)];
    if (node.placement != Placement::simulated)
        refuse(
            fmt::format("comes from node {}, which is under test, so it would be driven twice; "
                        "what is driven stands on the left",
                        quote(node.name)));
    if (message.protection.owns(static_cast<std::size_t>(to.field - message.signals.data())))
        refuse("is its frame's counter or checksum, which the bench keeps right");
    if (to.field->selects) refuse("is a multiplexer, which nothing can drive");
}

void warn_of_units(const ConnectLine& connection, const TransformText& text, BenchSpec& bench) {
    if (!connection.from || !text.is_plain) return;
    const std::string& from = connection.from->field->unit;
    const std::string& to = connection.to.field->unit;
    if (from.empty() || to.empty() || lower(from) == lower(to)) return;
    bench.warnings.emplace_back(InputError{
        connection.where,
        fmt::format("{} is in {} and {} in {}, and connect converts nothing; give a factor",
                    connection.to.name(), to, connection.from->name(), from)}
                                    .what());
}

}  // namespace

void read_connections(const BenchSource& source, RunSpec& spec) {
    if (source.file.connect_size() > most_connections)
        throw InputError{source.lines.of("connect"),
                         fmt::format("connect may have {} lines", most_connections)};
    std::map<const dbc::Signal*, int> driven_at;
    for (int i = 0; i < source.file.connect_size(); ++i) {
        const schema::ConnectEntry& entry = source.file.connect(i);
        ConnectLine connection{.where = source.lines.of(fmt::format("connect.{}", i))};
        const Location& where = connection.where;
        connection.to = one_signal(entry.to(), spec, where);
        require_target(connection.to, spec, where);
        const auto [earlier, fresh] = driven_at.emplace(connection.to.field, where.line);
        if (!fresh)
            throw InputError{where,
                             fmt::format("{} is driven twice, here and in line {}; remove one",
                                         connection.to.name(), earlier->second)};
        const TransformText text = parse_transform(entry.from(), where);
        if (!text.signal.empty()) connection.from = one_signal(text.signal, spec, where);
        if (connection.from && connection.from->source == Signal::Source::plant &&
            spec.plant->is_input(connection.from->place) &&
            connection.to.source == Signal::Source::plant)
            throw InputError{where, "one input cannot drive another; give both the same source"};
        connection.transform = text.transform;
        warn_of_units(connection, text, spec.bench);
        spec.connections.push_back(std::move(connection));
    }
}

}  // namespace liftbench::bench
