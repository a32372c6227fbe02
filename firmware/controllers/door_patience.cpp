#include <algorithm>
#include <array>

#include <liftbench/firmware/controllers/door_patience.hpp>

namespace liftbench::firmware {
namespace {

/// By the number of repeated openings. The first may be for a button that was pressed in vain.
constexpr std::array<std::uint8_t, 6> trial_dwells_s{0, 0, 0, 3, 6, 12};

constexpr int most_reversals = 250;

}  // namespace

void DoorPatience::opening(std::optional<Floor> floor) {
    touched_ = false;
    crossed_ = false;
    if (!floor) return;
    const std::uint64_t bit = std::uint64_t{1} << floor->index();
    if ((unused_floors_ & bit) != 0 && repeats_ < trial_dwells_s.size() - 1) ++repeats_;
    unused_floors_ |= bit;
}

void DoorPatience::crossed(Duration waited) {
    needed_dwell_ = std::max(needed_dwell_, std::min(waited, trial_dwell()));
    unused_floors_ = 0;
    repeats_ = 0;
    crossed_ = true;
}

// The nudge has pushed back someone who needs longer to cross.
void DoorPatience::nudged_shut() {
    if (!touched_ || crossed_) return;
    reversals_ = static_cast<std::uint8_t>(std::min(8 * reversals_, most_reversals));
}

Duration DoorPatience::dwell() const { return std::max(needed_dwell_, trial_dwell()); }

Duration DoorPatience::trial_dwell() const {
    return std::chrono::seconds{trial_dwells_s[repeats_]};
}

}  // namespace liftbench::firmware
