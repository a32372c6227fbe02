#include <algorithm>
#include <cmath>
#include <filesystem>
#include <tuple>

#include <fmt/format.h>

#include <liftbench/bench/inspect/known_bus.hpp>
#include <liftbench/bench/results/recording.hpp>
#include <liftbench/can_db/host/dbc/reader.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

TimedMessage from_dbc(const dbc::Message& message) {
    TimedMessage timed{.name = message.name,
                       .timing = {.id = message.id, .period = message.cycle_time.value_or(never)},
                       .periodic = message.cycle_time.has_value(),
                       .also_on_events = message.also_on_events,
                       .one_frame = message.length <= (message.fd ? 64U : 8U),
                       .switches_bitrate = message.switches_bitrate};
    timed.timing.fd = message.fd;
    if (!timed.one_frame) timed.timing.period = never;
    timed.timing.length = timed.one_frame ? fd_lengths.at(fd_dlc(message.length))
                          : message.fd    ? 64
                                          : 8;
    return timed;
}

/// `nodes` is empty for a recording, which does not say how they send.
std::vector<TimedMessage> from_set(const MessageSet& table, std::span<const NodeSpec> nodes) {
    std::vector<TimedMessage> messages;
    for (const MessageInfo& message : table.all()) {
        const std::size_t place = message.node.value_or(nodes.size());
        const NodeSpec* node = place < nodes.size() ? &nodes[place] : nullptr;
        if (message.is_wire() && (node == nullptr || !node->wires_on_bus())) continue;
        TimedMessage timed{
            .name = message.name, .timing = message.timing(), .periodic = message.periodic()};
        timed.unused = timed.timing.period == never;
        if (node != nullptr) timed.timing.jitter = node->jitter.value_or(Duration{0});
        messages.push_back(std::move(timed));
    }
    return messages;
}

/// Splits `CHANNEL=FILE`. A file's own name may have an = too, and then there is no channel.
std::pair<std::string, std::string> channel_and_file(const std::string& option) {
    const std::size_t equals = option.find('=');
    std::error_code missing;
    if (equals == std::string::npos || option.find('/') < equals ||
        std::filesystem::exists(option, missing))
        return {"", option};
    return {option.substr(0, equals), option.substr(equals + 1)};
}

dbc::Database read_all(const BusOptions& options, std::string_view channel, const Warn& warn) {
    dbc::Database all;
    for (const std::string& option : options.dbc_files) {
        const auto [its_channel, file] = channel_and_file(option);
        if (!its_channel.empty() && its_channel != channel) continue;
        const Location where{printable(file)};
        const dbc::Database more = dbc::read(file, options.run.encoding, warn, options.j1939);
        for (const dbc::Message& message : more.messages()) {
            const dbc::Message* earlier = all.find_exact(message.id);
            if (earlier == nullptr) continue;
            warn(where,
                 fmt::format("{} has the ID of {} in an earlier DBC, and decodes its frames; if "
                             "they are of different buses, give --dbc CHANNEL=FILE",
                             message.name, earlier->name));
        }
        if (all.bitrate && more.bitrate && all.bitrate != more.bitrate)
            warn(where,
                 "an earlier DBC has another Baudrate; all are taken as one bus, at this one's");
        all.merge(more);
    }
    return all;
}

std::uint32_t parse_data_bitrate(const std::string& text) {
    const Location option{"--data-bitrate"};
    const double value = parse_quantity(text, "bit/s", option);
    if (value < 1e4 || value > 2e7)
        throw InputError{option, quote(text) + " is out of range; give 10 kbit/s to 20 Mbit/s"};
    return static_cast<std::uint32_t>(std::lround(value));
}

}  // namespace

KnownBus::KnownBus(const BusOptions& options, const recorded::Header* recording,
                   std::uint32_t found_bitrate, const Warn& warn, std::string_view channel)
    : from_files{!options.dbc_files.empty()} {
    const RunSpec spec = resolve(options.run);
    const bool bench_named = options.run.building || options.run.bench;
    if (from_files) {
        database = read_all(options, channel, warn);
        for (const dbc::Message& message : database.messages())
            messages.push_back(from_dbc(message));
    } else if (recording != nullptr && !bench_named) {
        database = dbc::parse(recording->dbc, "the recording's DBC", warn);
        messages = from_set(*recording->messages, {});
    } else {
        for (const MessageInfo& message : spec.messages->all()) {
            dbc::Message entry = message;
            if (message.periodic()) entry.cycle_time = message.period;
            database.add(std::move(entry));
        }
        database.bitrate = spec.bitrate;
        messages = from_set(*spec.messages, spec.bench.nodes);
        for (const NodeSpec& node : spec.bench.nodes) {
            if (node.fifo) fifo_nodes.push_back(node.name);
        }
    }
    std::ranges::stable_sort(messages, {}, [](const TimedMessage& message) {
        return message.timing.id.arbitration_key();
    });

    bitrate = recording != nullptr ? recording->bitrate : found_bitrate;
    if (options.run.bitrate) bitrate = spec.bitrate;
    if (bitrate == 0) bitrate = database.bitrate.value_or(bench_named ? spec.bitrate : 0);
    bitrate_assumed = bitrate == 0;
    j1939 = options.j1939 || database.has_j1939();
    if (bitrate_assumed) bitrate = j1939 ? 250'000 : 500'000;
    data_bitrate = options.data_bitrate ? parse_data_bitrate(*options.data_bitrate)
                                        : database.data_bitrate.value_or(0);
    if (options.data_bitrate && data_bitrate < bitrate) {
        throw InputError{{"--data-bitrate"},
                         fmt::format("this is below the nominal bit rate, {} bit/s", bitrate)};
    }
    for (TimedMessage& message : messages) {
        if (message.switches_bitrate) message.timing.data_bitrate = data_bitrate;
    }
}

std::set<std::string> channels_with_dbc(const BusOptions& options) {
    std::set<std::string> channels;
    for (const std::string& option : options.dbc_files)
        channels.insert(channel_and_file(option).first);
    channels.erase("");
    return channels;
}

// A file for all channels is read for each, and its oddities are told once.
KnownBuses::KnownBuses(const BusOptions& options, const recorded::Header* recording,
                       std::uint32_t found_bitrate, const Warn& warn) {
    std::set<std::tuple<std::string, int, std::string>> told;
    const Warn once = [&](const Location& where, const std::string& cause) {
        if (told.emplace(where.file, where.line, cause).second) warn(where, cause);
    };
    buses_.try_emplace("", options, recording, found_bitrate, once);
    for (const std::string& channel : channels_with_dbc(options))
        buses_.try_emplace(channel, options, recording, found_bitrate, once, channel);
}

const KnownBus& KnownBuses::of(std::string_view channel) const {
    const auto own = buses_.find(channel);
    return (own != buses_.end() ? own : buses_.begin())->second;
}

}  // namespace liftbench::bench
