#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <liftbench/bench/config/bench_file.hpp>
#include <liftbench/bench/config/network_ports.hpp>
#include <liftbench/bench/config/targets.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::bench {
namespace {

class PortConnector {
public:
    PortConnector(const BenchSource& source, const std::vector<int>& entries, BenchSpec& bench)
        : source_{source}, entries_{entries}, bench_{bench} {}

    void connect() {
        number_nodes();
        for (std::size_t node = 0; node < entries_.size(); ++node) {
            const Placement placement = bench_.nodes[node].placement;
            if (placement == Placement::process || placement == Placement::external)
                connect_node(bench_.nodes[node], entries_[node]);
        }
        const bool sniffable = bench_.has(Placement::process);
        for (std::size_t place = 0; place < bench_.buses.size(); ++place) {
            const auto bus = static_cast<BusIndex>(place);
            const std::string fallback = fmt::format("vcan{}", place);
            if (sniffable && !source_.lines.has(ports_key(bus)) && !is_named(fallback))
                add_port(bench_, fallback, source_.lines.of(""), bus);
            for (const std::string& port : listed_ports(bus)) {
                claim(port, bus, std::nullopt, source_.lines.of(ports_key(bus)));
                add_port(bench_, port, source_.lines.of(ports_key(bus)), bus);
            }
        }
    }

private:
    struct Use {
        BusIndex bus;
        std::optional<Placement> placement;
    };

    std::string ports_key(BusIndex bus) const {
        return source_.file.buses().empty() ? "ports" : fmt::format("buses.{}.ports", bus);
    }

    const google::protobuf::RepeatedPtrField<std::string>& listed_ports(BusIndex bus) const {
        return source_.file.buses().empty() ? source_.file.ports()
                                            : source_.file.buses(bus).ports();
    }

    bool is_named(const std::string& port) const {
        return uses_.contains(port) ||
               std::ranges::any_of(source_.file.buses(), [&](const schema::Bus& bus) {
                   return std::ranges::count(bus.ports(), port) > 0;
               });
    }

    void number_nodes() {
        const auto taken = [&](int number) {
            return std::ranges::count(bench_.nodes, number, &NodeSpec::number) > 0;
        };
        for (std::size_t node = 0; node < entries_.size(); ++node) {
            const auto number = static_cast<int>(source_.file.nodes(entries_[node]).number());
            if (number != 0 && (taken(number) || number == board::uds::tester)) {
                throw InputError{
                    source_.of_node(entries_[node], "number"),
                    fmt::format(
                        "another node, or the bench itself, has number {}; give this its own",
                        number)};
            }
            bench_.nodes[node].number = number;
        }
        int spare = 1;
        for (std::size_t node = 0; node < entries_.size(); ++node) {
            while (taken(spare)) ++spare;
            if (bench_.nodes[node].number == 0) bench_.nodes[node].number = spare;
        }
    }

    void connect_node(NodeSpec& node, int index) {
        const schema::Node& entry = source_.file.nodes(index);
        if (!entry.port().empty() && (node.buses.size() > 1 || !entry.ports().empty())) {
            throw InputError{source_.of_node(index, "port"),
                             "for a node on several buses, name each one's under \"ports\", as in "
                             "{body: can0, power: can1}"};
        }
        std::map<BusIndex, std::string> given;
        if (!entry.port().empty()) given[node.buses.front()] = entry.port();
        for (int i = 0; i < entry.ports_size(); ++i) {
            const Location where = source_.of_node(index, fmt::format("ports.{}", i));
            const BusIndex bus = find_bus(bench_, entry.ports(i).bus(), where);
            if (std::ranges::count(node.buses, bus) == 0)
                throw InputError{where,
                                 fmt::format("node {} is not on that bus", quote(node.name))};
            given[bus] = entry.ports(i).port();
        }
        const Location where = source_.of_node(index, entry.ports().empty() ? "port" : "ports");
        std::vector<std::string> ports;
        for (const BusIndex bus : node.buses) {
            std::string port = given.contains(bus) ? given[bus] : usual_port(node, bus, where);
            if (node.placement == Placement::external && is_serial_port(port)) {
                port = (node.folder / port).lexically_normal();
            } else {
                check_interface_name(port, where);
            }
            claim(port, bus, node.placement, where);
            ports.push_back(port);
        }
        node.port = ports.front();
        node.further_ports.assign(ports.begin() + 1, ports.end());
    }

    std::string usual_port(const NodeSpec& node, BusIndex bus, const Location& where) const {
        const bool lone = bench_.buses.size() == 1;
        if (node.placement == Placement::process)
            return lone ? fmt::format("lbnode{}", node.number)
                        : fmt::format("lbnode{}b{}", node.number, bus);
        if (!listed_ports(bus).empty()) return listed_ports(bus)[0];
        if (lone) return "can0";
        throw InputError{
            where,
            fmt::format(
                "node {} needs a port for bus {}; name it under the node's or the bus's \"ports\"",
                quote(node.name), bench_.buses[bus].name)};
    }

    void claim(const std::string& port, BusIndex bus, std::optional<Placement> placement,
               const Location& where) {
        const Use& first = uses_.try_emplace(port, Use{bus, placement}).first->second;
        if (first.bus != bus)
            throw InputError{where, fmt::format("{} is a port of bus {} too; give each bus its own",
                                                printable(port), bench_.buses[first.bus].name)};
        if (placement && first.placement != placement)
            throw InputError{
                where, "a process and an external node cannot share a port; give each its own"};
    }

    const BenchSource& source_;
    const std::vector<int>& entries_;
    BenchSpec& bench_;
    std::map<std::string, Use> uses_;
};

}  // namespace

void connect_network_ports(const BenchSource& source, const std::vector<int>& entries,
                           BenchSpec& bench) {
    PortConnector{source, entries, bench}.connect();
}

}  // namespace liftbench::bench
