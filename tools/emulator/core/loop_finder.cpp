#include "emulator/core/loop_finder.hpp"

#include <algorithm>
#include <cstring>

namespace liftbench::emulator {
namespace {

// In cycles.
constexpr Ticks least_patience = 256;
constexpr Ticks most_patience = 16384;
constexpr Ticks patience_after_sleep = 16384;
constexpr Ticks patience_in_handlers = 2048;

constexpr std::size_t most_accesses = 128;
constexpr std::size_t most_changes = 128;

}  // namespace

void LoopFinder::new_head(Ticks now) {
    patience_ = std::clamp(2 * patience_, least_patience, most_patience);
    next_head_at_ = now + patience_;
    visits_ = 0;
    longest_round_ = 1;
    recording_ = false;
}

void LoopFinder::woke(Ticks now) {
    patience_ = least_patience;
    next_head_at_ = now + patience_after_sleep;
    recording_ = false;
}

void LoopFinder::left_loop(Ticks now) {
    patience_ = std::min(4 * period_, most_patience) / 2;
    new_head(now);
}

void LoopFinder::entered_handlers(Ticks now) {
    left_before_handlers_ = next_head_at_ - now;
    next_head_at_ = std::max(next_head_at_, now + patience_in_handlers);
}

void LoopFinder::left_handlers(Ticks now) { next_head_at_ = now + left_before_handlers_; }

std::uint32_t LoopFinder::word_at(std::uint32_t offset) const {
    std::uint32_t word = 0;
    std::memcpy(&word, &ram_[offset], sizeof word);
    return word;
}

void LoopFinder::begin_round(const CoreState& state, Ticks now) {
    recording_ = true;
    state_ = state;
    began_ = now;
    visits_in_round_ = 0;
    accesses_.clear();
    changes_.clear();
}

bool LoopFinder::closes_round(const CoreState& state, Ticks now) {
    ++visits_;
    if (recording_) {
        const auto undone = [this](const Change& each) {
            return word_at(each.offset) == each.before;
        };
        if (state == state_ && std::ranges::all_of(changes_, undone)) {
            period_ = now - began_;
            recording_ = false;
            return true;
        }
        if (++visits_in_round_ < longest_round_) return false;
        longest_round_ *= 2;
    }
    begin_round(state, now);
    return false;
}

void LoopFinder::record(const Access& access) {
    if (accesses_.size() == most_accesses) return spoil_round();
    accesses_.push_back(access);
}

void LoopFinder::record_change(std::uint32_t offset, unsigned size) {
    for (std::uint32_t word = offset & ~3U; word < offset + size; word += 4) {
        if (borrows(word)) continue;
        if (changes_.size() == most_changes) return spoil_round();
        changes_.push_back({word, word_at(word)});
    }
}

bool LoopFinder::borrows(std::uint32_t offset) const {
    return std::ranges::find(changes_, offset & ~3U, &Change::offset) != changes_.end();
}

}  // namespace liftbench::emulator
