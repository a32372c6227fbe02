#include "emulator/chip/flash_memory.hpp"

#include <algorithm>

namespace liftbench::emulator {

std::span<std::uint8_t> FlashMemory::begin(const FlashOperation& operation, Duration takes) {
    changing_ = bytes_.subspan(operation.address - flash_address, operation.size);
    before_.assign(changing_.begin(), changing_.end());
    busy_until_ = std::max(busy_until_, chip_.now()) + takes;
    if (on_operation) on_operation(operation);
    return changing_;
}

void FlashMemory::interrupt(std::minstd_rand& random) {
    if (!busy()) return;
    // The operation is left anywhere from hardly begun to nearly done.
    const auto undone_in_eight = random() % 9;
    for (std::size_t i = 0; i < changing_.size(); ++i) {
        for (unsigned position = 0; position < 8; ++position) {
            if (random() % 8 < undone_in_eight)
                changing_[i] ^=
                    static_cast<std::uint8_t>((changing_[i] ^ before_[i]) & 1U << position);
        }
    }
    busy_until_ = Time{0};
}

}  // namespace liftbench::emulator
