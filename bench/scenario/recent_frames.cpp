#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <liftbench/bench/scenario/frame_sender.hpp>
#include <liftbench/bench/scenario/recent_frames.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {
namespace {

/// Over a second of a full bus, which a client in real time may take between two calls.
constexpr std::size_t recent_frames_kept = 16'384;
constexpr std::size_t recent_frames_shown = 3;

}  // namespace

RecentFrames::RecentFrames(Rig& rig, std::vector<FramePattern> patterns, bool keeps_all,
                           std::function<void()> on_frame)
    : rig_{rig},
      patterns_{std::move(patterns)},
      keeps_all_{keeps_all},
      on_frame_{std::move(on_frame)} {
    if (keeps_all || !patterns_.empty()) rig.watch_buses(*this);
}

void RecentFrames::frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) {
    const auto has_id = [&](const FramePattern& pattern) { return pattern.fits_id(frame); };
    if (fate != Fate::delivered || (!keeps_all_ && std::ranges::none_of(patterns_, has_id))) return;
    if (rig_.endpoint_name(sender) == FrameSender::name) return;
    if (frames_.size() == recent_frames_kept) {
        frames_.pop_front();
        ++forgotten_;
    }
    frames_.push_back({rig_.clock(), frame});
    on_frame_();
}

void RecentFrames::step_passed(bool let_time_pass) {
    unwanted_from_ = end();
    searched_ = {};
    if (!let_time_pass) return;
    std::uint64_t first = end();
    while (first > std::max(forgotten_, claimable_from_) &&
           frames_[first - 1 - forgotten_].time == rig_.clock())
        --first;
    claimable_from_ = first;
}

std::optional<std::uint64_t> RecentFrames::find(const FramePattern& pattern,
                                                std::uint64_t from) const {
    for (std::uint64_t number = std::max(from, forgotten_); number < end(); ++number) {
        if (pattern.fits(frames_[number - forgotten_].frame)) return number;
    }
    return std::nullopt;
}

bool RecentFrames::claim(const FramePattern& pattern) {
    const auto found =
        find(pattern, searched_.first == &pattern ? searched_.second : claimable_from_);
    searched_ = {&pattern, end()};
    if (found) claimable_from_ = *found + 1;
    return found.has_value();
}

std::optional<std::string> RecentFrames::unwanted(const FramePattern& pattern) {
    const auto found =
        find(pattern, searched_.first == &pattern ? searched_.second : unwanted_from_);
    searched_ = {&pattern, end()};
    if (!found) return std::nullopt;
    return text_of(frames_[*found - forgotten_]);
}

std::vector<std::string> RecentFrames::last_of_id(const FramePattern& pattern) const {
    std::vector<std::string> lines;
    for (const Seen& seen : std::views::reverse(frames_)) {
        if (pattern.fits_id(seen.frame)) lines.insert(lines.begin(), text_of(seen));
        if (lines.size() == recent_frames_shown) break;
    }
    return lines;
}

std::string RecentFrames::text_of(const Seen& seen) const {
    const std::vector<std::string>& buses = rig_.messages().buses();
    return fmt::format("{}  {}{}",
                       seen.time > Time{0} ? fmt::format("{:.4f} s", to_seconds(seen.time))
                                           : "before the clock started",
                       buses.size() > 1 ? buses[seen.frame.bus] + "." : "",
                       format_frame(seen.frame));
}

}  // namespace liftbench::bench
