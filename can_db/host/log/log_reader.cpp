#include <array>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/host/log/text_log.hpp>

namespace liftbench {

namespace {

void refuse_other_formats(const LogInput& input) {
    constexpr std::string_view by_python =
        "convert it with `python3 -m can.logconvert FILE out.blf`";
    constexpr std::string_view by_asammdf =
        "with asammdf and a recent python-can, convert it with `python3 -m can.logconvert "
        "FILE.mf4 out.blf`";
    constexpr auto formats = std::to_array<std::array<std::string_view, 3>>({
        {"MDF     ", "an MDF (MF4) file", by_asammdf},
        {"UnFinMF ", "an MDF (MF4) file", by_asammdf},
        {"SQLite f", "an SQLite database", by_python},
        {"PK\x03\x04", "a ZIP archive", "give `unzip -p FILE | liftbench sniff -`"},
        {"\x28\xb5\x2f\xfd", "packed by zstd", "give `zstdcat FILE | liftbench sniff -`"},
        {"\xfd"
         "7zXZ",
         "packed by xz", "give `xzcat FILE | liftbench sniff -`"},
    });
    for (const auto& [signature, name, fix] : formats) {
        if (input.start().starts_with(signature))
            throw InputError{{input.name()},
                             fmt::format("this is {}, which is not read; {}", name, fix)};
    }
}

}  // namespace

std::unique_ptr<FrameSource> read_log(std::unique_ptr<LogInput> input, LogOptions options,
                                      Warn warn) {
    refuse_other_formats(*input);
    if (is_blf(input->start())) return read_blf(std::move(input), std::move(warn));
    if (is_pcap(input->start())) return read_pcap(std::move(input), std::move(warn));
    return std::make_unique<TextLog>(std::move(input), std::move(options), std::move(warn));
}

}  // namespace liftbench
