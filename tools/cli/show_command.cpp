#include <liftbench/bench/results/recording_text.hpp>

#include "commands.hpp"
#include "recording_input.hpp"

namespace liftbench::cli {

int show_command(const std::string& recording, bool json) {
    constexpr std::size_t block_bytes = 65536;
    RecordingInput input{recording};
    bench::RecordingText text{input.reader().header(), json};
    std::string block = text.header_lines();
    Time last{0};
    while (const std::optional<bench::recorded::Entry> entry = input.reader().next()) {
        last = entry->time;
        block += text.line(*entry);
        if (block.size() >= block_bytes) {
            print(block);
            block.clear();
        }
    }
    print(block);
    input.check_ending(last);
    return 0;
}

}  // namespace liftbench::cli
