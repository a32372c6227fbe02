#include "console.hpp"

#include <cstdio>
#include <optional>
#include <utility>

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <liftbench/bench/os/batch_queue.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {
namespace {

constexpr auto progress_interval = 200ms;
constexpr std::string_view erase_line = "\r\x1b[K";

void write_now(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

/// Standard error. For the pacer another thread writes, since a terminal or a pipe can block.
class Console::Stream final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    void batches(bool on) {
        batches_.reset();
        if (on) batches_.emplace(TextSpool::Sizes{.batch = 64 << 10, .most = 16 << 20}, write_now);
    }

    void write(std::string_view text) {
        if (!batches_) return write_now(text);
        batches_->add([&](std::string& waiting) { waiting += text; });
        batches_->send();
    }

private:
    using TextSpool = bench::BatchQueue<std::string>;

    void sink_it_(const spdlog::details::log_msg& message) override {
        spdlog::memory_buf_t line;
        formatter_->format(message, line);
        write({line.data(), line.size()});
    }
    void flush_() override {}

    std::optional<TextSpool> batches_;
};

Console::Console()
    : stream_{std::make_shared<Stream>()},
      log_{std::make_shared<spdlog::logger>("liftbench", stream_)},
      terminal_{isatty(STDERR_FILENO) != 0} {
    log_->set_pattern("%v");
}

Console::~Console() { clear_progress(); }

void Console::started(bench::Rig& rig) { show_violations_ = rig.spec().realtime; }

void Console::pacing(bool on) { stream_->batches(on); }

void Console::violation(const bench::Violation& violation) {
    if (!show_violations_) return;
    clear_progress();
    log_->error("[{:9.3f}] {}: {}", to_seconds(violation.time), violation.monitor,
                violation.detail);
}

void Console::warning(std::string_view text) {
    clear_progress();
    log_->warn("warning: {}", text);
}

void Console::waiting(std::string_view text) { log_->info("{}", text); }

void Console::node_output(Time time, std::string_view node, std::string_view line) {
    clear_progress();
    log_->info("[{:9.3f}] {}: {}", to_seconds(time), node, printable(line));
}

void Console::progress(const bench::Progress& progress) {
    if (!terminal_) return;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_progress_) return;
    next_progress_ = now + progress_interval;
    progress_shown_ = true;
    fmt::memory_buffer line;
    fmt::format_to(fmt::appender{line}, "\r{:8.1f} s   ", to_seconds(progress.time));
    progress.plant.describe_progress(line);
    line.append(std::string_view{"\x1b[K"});
    stream_->write({line.data(), line.size()});
}

void Console::clear_progress() {
    if (std::exchange(progress_shown_, false)) stream_->write(erase_line);
}

void Console::clear_line() const {
    if (terminal_) stream_->write(erase_line);
}

}  // namespace liftbench::cli
