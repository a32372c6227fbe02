#include "live_table.hpp"

#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>

#include "commands.hpp"

namespace liftbench::cli {

void LiveTable::refresh() {
    const Clock::time_point now = Clock::now();
    if (now - drawn_ < 190ms) return;
    drawn_ = now;
    if (now - sampled_ >= 1s) {
        const double seconds = to_seconds(now - std::exchange(sampled_, now));
        for (const auto& [name, channel] : counts_.channels())
            loads_[name] =
                to_seconds(channel.busy - std::exchange(busy_[name], channel.busy)) / seconds;
        // More than a bus can carry is a log that is being read, and its own times tell its load.
        std::erase_if(loads_, [](const auto& load) { return load.second > 1.5; });
    }

    std::vector<std::string> lines = bench::counts_table(counts_, buses_, loads_);
    winsize size{};
    const std::size_t height =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 2 ? size.ws_row : 24;
    if (lines.size() > height) {
        lines[height - 1] =
            fmt::format("and {} more; choose with --only", lines.size() - height + 1);
        lines.resize(height);
    }
    // The first time, what was on the screen scrolls off it. Long lines are cut, not wrapped.
    print(fmt::format("{}\x1b[H\x1b[?7l{}\x1b[J\x1b[?7h", std::string(shown_ ? 0 : height, '\n'),
                      fmt::join(lines, "\x1b[K\n")));
    shown_ = true;
}

void LiveTable::clear() const {
    if (shown_) print("\x1b[H\x1b[J");
}

}  // namespace liftbench::cli
