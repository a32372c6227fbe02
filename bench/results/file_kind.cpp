#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include <liftbench/bench/results/file_kind.hpp>
#include <liftbench/bench/results/recording.hpp>
#include <liftbench/can_db/host/log/candump_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t bytes_judged = 1024;

struct KindSignature {
    FileKind kind;
    std::string_view name;
    std::string_view start;
    std::string_view soon_after;
};

constexpr auto kind_signatures = std::to_array<KindSignature>({
    {FileKind::candump_log, "a candump log", "(", "#"},
    {FileKind::asc_log, "an ASC log", "date ", "\nbase "},
    {FileKind::pcapng, "a pcapng file", "\n\r\r\n", ""},
    {FileKind::csv, "a CSV file from `export`", "time_s,channel,id,", ""},
    {FileKind::recording, "a recording", recorded::magic, ""},
    {FileKind::report, "a report of liftbench's", "<!doctype html>", "<title>liftbench</title>"},
    {FileKind::results, "a result of liftbench's", R"({"verdict":")", R"("sim_seconds":)"},
    {FileKind::junit, "a JUnit file of liftbench's", "<?xml ", R"(<testsuites name="liftbench" )"},
    {FileKind::shard_mark, "a shard's mark", R"({"format":)", R"("planned":)"},
    {FileKind::saved_scenario, "a scenario from the live view", "# Saved from the live view.", ""},
});

bool begins_with_a_frame(std::string_view text) {
    try {
        LogFrame frame;
        return read_candump_line(trim(text.substr(0, text.find('\n'))), frame) !=
               LineKind::no_frame;
    } catch (const Unreadable&) {
        return false;
    }
}

}  // namespace

FileKind kind_of_file(const std::filesystem::path& file) {
    std::error_code missing;
    if (!is_regular_file(file, missing) || file_size(file, missing) == 0) return FileKind::nothing;
    std::ifstream input{file, std::ios::binary};
    std::string head(bytes_judged, '\0');
    input.read(head.data(), std::ssize(head));
    head.resize(static_cast<std::size_t>(input.gcount()));

    const auto* const found = std::ranges::find_if(kind_signatures, [&](const auto& signature) {
        return head.starts_with(signature.start) &&
               head.find(signature.soon_after) != std::string::npos;
    });
    if (found == kind_signatures.end()) return FileKind::other;
    if (found->kind == FileKind::candump_log && !begins_with_a_frame(head)) return FileKind::other;
    return found->kind;
}

std::string_view name_of(FileKind kind) {
    const auto* const found = std::ranges::find(kind_signatures, kind, &KindSignature::kind);
    return found == kind_signatures.end() ? "a file of another kind" : found->name;
}

}  // namespace liftbench::bench
