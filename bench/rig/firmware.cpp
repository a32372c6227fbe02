#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <liftbench/bench/os/checksum.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/rig/firmware.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

NodeFirmware::Kind firmware_kind(const NodeSpec& node) {
    using enum NodeFirmware::Kind;
    if (node.placement == Placement::external) return external;
    if (!node.builtin.library.empty()) return library;
    if (!node.board.image.empty()) return image;
    if (node.builtin.firmware) return linked;
    return node.under_test() ? program : reference;
}

/// A path that is relative if the file is within the current folder, so that results are alike in
/// every checkout.
std::string short_path(const fs::path& file) {
    if (!file.is_absolute()) return file.lexically_normal();
    std::error_code unknown;
    const fs::path inner = file.lexically_normal().lexically_relative(fs::current_path(unknown));
    return inner.empty() || *inner.begin() == ".." ? file.lexically_normal() : inner;
}

std::string firmware_name(const NodeSpec& node) {
    if (!node.builtin.library.empty()) return short_path(node.builtin.library);
    if (!node.board.image.empty()) return short_path(node.board.image);
    if (firmware_kind(node) != NodeFirmware::Kind::program) return "";
    std::vector<std::string> words = node.process.command;
    if (words.front().find('/') != std::string::npos)
        words.front() = short_path(node.folder / words.front());
    return shell_line(words);
}

/// A program's arguments count too, since one may be the script that it interprets.
std::vector<fs::path> files_of_node(const NodeSpec& node) {
    if (firmware_kind(node) == NodeFirmware::Kind::reference) return {};
    std::vector<fs::path> files{node.builtin.library, node.board.image};
    for (const std::string& word : node.process.command) files.push_back(node.folder / word);
    std::error_code missing;
    std::erase_if(files, [&](const fs::path& file) { return !is_regular_file(file, missing); });
    return files;
}

std::string firmware_title(const NodeFirmware& node) {
    if (node.kind == NodeFirmware::Kind::linked) return "linked into this program";
    if (node.kind != NodeFirmware::Kind::external) return node.file;
    return node.file.empty() ? "external" : "external, to be flashed with " + node.file;
}

}  // namespace

std::vector<NodeFirmware> firmware_of(const BenchSpec& bench) {
    std::vector<NodeFirmware> nodes;
    nodes.reserve(bench.nodes.size());
    for (const NodeSpec& node : bench.nodes) {
        if (node.placement != Placement::simulated)
            nodes.push_back({node.name, firmware_kind(node), firmware_name(node)});
    }
    return nodes;
}

std::vector<NodeFirmware> checksummed_firmware_of(const BenchSpec& bench) {
    std::vector<NodeFirmware> nodes = firmware_of(bench);
    for (NodeFirmware& node : nodes) {
        const std::vector<fs::path> files =
            files_of_node(*std::ranges::find(bench.nodes, node.node, &NodeSpec::name));
        if (!files.empty()) node.checksum = checksum_of_files(files);
    }
    return nodes;
}

std::vector<fs::path> firmware_files(const BenchSpec& bench) {
    std::vector<fs::path> all;
    for (const NodeSpec& node : bench.nodes)
        std::ranges::copy(files_of_node(node), std::back_inserter(all));
    return all;
}

std::vector<std::string> describe_firmware(const std::vector<NodeFirmware>& nodes) {
    std::map<std::string, std::vector<std::string>> users;
    for (const NodeFirmware& node : nodes) {
        if (node.kind != NodeFirmware::Kind::reference)
            users[firmware_title(node)].push_back(node.node);
    }
    if (users.empty())
        return {nodes.empty() ? "none; no node is under test" : "only the reference firmware"};
    std::vector<std::string> lines;
    lines.reserve(users.size());
    for (const auto& [title, names] : users)
        lines.push_back(printable(fmt::format("{} ({})", title, fmt::join(names, ", "))));
    return lines;
}

}  // namespace liftbench::bench
