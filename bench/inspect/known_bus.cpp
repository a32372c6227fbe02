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
        if (message.from_dbc || message.is_mapped()) continue;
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

/// A bench without the lift need not be able to run: its buses may be overloaded, or lack a bit
/// rate.
RunSpec named_bench(const Options& options) {
    BenchCache cache;
    RunSpec spec = cache.load(options);
    if (!spec.bench.network) return resolve(options, cache);
    spec.bitrate = options.bitrate
                       ? resolve({.plant = options.plant, .bitrate = options.bitrate}).bitrate
                       : spec.bench.buses[0].bitrate.value_or(0);
    return spec;
}

/// Of one bus, any channel is that bus. Of several, only a bus's own is.
std::optional<BusIndex> bus_in(const BenchSpec& bench, std::string_view channel) {
    for (std::size_t bus = 0; bus < bench.buses.size(); ++bus) {
        const auto index = static_cast<BusIndex>(bus);
        if (bench.buses.size() == 1 || bench.channel_of(index) == channel) return index;
    }
    return std::nullopt;
}

std::optional<BusIndex> bus_in(const recorded::Header* recording, std::string_view channel) {
    for (std::size_t bus = 0; recording != nullptr && bus < recording->buses.size(); ++bus) {
        if (recording->buses.size() == 1 || recording->buses[bus].channel == channel)
            return static_cast<BusIndex>(bus);
    }
    return std::nullopt;
}

/// The interfaces on which a bus's frames can be seen: its own, and those of its nodes.
std::vector<std::string> ports_on(const BenchSpec& bench, BusIndex bus) {
    std::vector<std::string> all = bench.buses[bus].ports;
    for (const NodeSpec& node : bench.nodes) {
        const std::vector<std::string> ports = node.ports();
        for (std::size_t i = 0; i < std::min(ports.size(), node.buses.size()); ++i) {
            if (node.buses[i] == bus) all.push_back(ports[i]);
        }
    }
    return all;
}

/// Takes in the messages of a bench's DBCs on one bus. `nodes` is as for `from_set`.
void add_network(KnownBus& known, const MessageSet& messages, std::optional<BusIndex> bus,
                 std::span<const NodeSpec> nodes, bool j1939) {
    known.from_files = true;
    for (const MessageInfo& message : messages.network()) {
        if (message.bus != bus || !message.from_dbc) continue;
        const bool absent = message.sender == MessageInfo::Sender::nobody;
        dbc::Message entry = message;
        entry.cycle_time =
            message.periodic() && !absent ? std::optional{message.period} : std::nullopt;
        entry.also_on_events = message.on_change;
        entry.j1939 = entry.j1939 || (j1939 && entry.id.is_extended());
        TimedMessage& timed = known.messages.emplace_back(from_dbc(entry));
        if (message.is_carrier()) {
            // The plant's messages change no more often than its own analysis assumes.
            timed.timing.per_period = message.timing().per_period;
            timed.also_on_events = false;
            timed.carries = carried_names(messages, message);
        }
        timed.unused = absent;
        timed.one_frame = timed.one_frame || absent;
        if (message.node && *message.node < nodes.size())
            timed.timing.jitter = nodes[*message.node].jitter.value_or(Duration{0});
        known.database.add(std::move(entry));
    }
}

void add_bench(KnownBus& known, const RunSpec& spec, std::optional<BusIndex> bus, bool j1939) {
    for (const NodeSpec& node : spec.bench.nodes) {
        if (node.fifo && std::ranges::count(node.buses, bus) > 0)
            known.fifo_nodes.push_back(node.name);
    }
    if (bus && spec.rates(*bus).nominal > 0) known.database.bitrate = spec.rates(*bus).nominal;
    if (spec.bench.network) return add_network(known, *spec.messages, bus, spec.bench.nodes, j1939);
    for (const MessageInfo& message : spec.messages->all()) {
        if (message.from_dbc || message.bus_id().bus == off_bus) continue;
        dbc::Message entry = message;
        if (message.periodic()) entry.cycle_time = message.period;
        known.database.add(std::move(entry));
    }
    known.messages = from_set(*spec.messages, spec.bench.nodes);
    if (spec.messages->has_map()) add_network(known, *spec.messages, bus, spec.bench.nodes, j1939);
}

}  // namespace

KnownBus::KnownBus(const BusOptions& options, const recorded::Header* recording,
                   std::uint32_t found_bitrate, const Warn& warn, std::string_view channel)
    : KnownBus{options, named_bench(options.run), recording, found_bitrate, warn, channel} {}

KnownBus::KnownBus(const BusOptions& options, const RunSpec& bench,
                   const recorded::Header* recording, std::uint32_t found_bitrate, const Warn& warn,
                   std::string_view channel)
    : from_files{!options.dbc_files.empty()},
      has_own_files{channels_with_dbc(options).contains(std::string{channel})} {
    const bool bench_named = options.run.building || options.run.bench;
    const std::optional<BusIndex> of_bench = bus_in(bench.bench, channel);
    const std::optional<BusIndex> of_recording = bus_in(recording, channel);
    if (from_files) {
        database = read_all(options, channel, warn);
        for (const dbc::Message& message : database.messages())
            messages.push_back(from_dbc(message));
    } else if (recording == nullptr || bench_named) {
        add_bench(*this, bench, of_bench, options.j1939);
    } else if (recording->has_plant) {
        database = dbc::parse(recording->dbc, "the recording's DBC", warn);
        messages = from_set(*recording->messages, {});
        if (recording->messages->has_map())
            add_network(*this, *recording->messages, of_recording, {}, options.j1939);
    } else {
        add_network(*this, *recording->messages, of_recording, {}, options.j1939);
    }
    std::ranges::stable_sort(messages, {}, [](const TimedMessage& message) {
        return message.timing.id.arbitration_key();
    });

    const BitRates measured = recording != nullptr && of_recording ? recording->rates(*of_recording)
                                                                   : BitRates{found_bitrate};
    const BitRates declared = bench_named && of_bench ? bench.rates(*of_bench) : BitRates{};
    bitrate = options.run.bitrate ? bench.bitrate : measured.nominal;
    if (bitrate == 0) bitrate = database.bitrate.value_or(declared.nominal);
    bitrate_assumed = bitrate == 0;
    j1939 = options.j1939 || database.has_j1939();
    if (bitrate_assumed) bitrate = j1939 ? 250'000 : 500'000;
    data_bitrate = options.data_bitrate ? parse_data_bitrate(*options.data_bitrate) : measured.data;
    if (data_bitrate == 0) data_bitrate = database.data_bitrate.value_or(declared.data);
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
    const RunSpec spec = named_bench(options.run);
    const BenchSpec& bench = spec.bench;
    std::set<std::string> channels = channels_with_dbc(options);
    for (std::size_t bus = 0; bench.buses.size() > 1 && bus < bench.buses.size(); ++bus) {
        const auto index = static_cast<BusIndex>(bus);
        names_.push_back(bench.channel_of(index));
        for (const std::string& port : ports_on(bench, index)) bus_of_port_[port] = names_.back();
    }
    if (recording != nullptr && recording->buses.size() > 1) {
        for (const recorded::Bus& bus : recording->buses) {
            channels.insert(bus.channel);
            if (bench.buses.size() == 1) names_.push_back(bus.channel);
        }
    }
    channels.insert(names_.begin(), names_.end());
    channels.emplace();
    for (const std::string& channel : channels)
        buses_.try_emplace(channel, options, spec, recording, found_bitrate, once, channel);
}

bool KnownBuses::knows(std::string_view channel) const {
    return names_.empty() || std::ranges::count(names_, channel) > 0 ||
           bus_of_port_.contains(channel) || !of(channel).messages.empty();
}

const KnownBus& KnownBuses::of(std::string_view channel) const {
    auto own = buses_.find(channel);
    const auto port = bus_of_port_.find(channel);
    if (own == buses_.end() && port != bus_of_port_.end()) own = buses_.find(port->second);
    return (own != buses_.end() ? own : buses_.begin())->second;
}

}  // namespace liftbench::bench
