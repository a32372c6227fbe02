#include "emulator/chip/flash_memory.hpp"

#include <algorithm>

namespace liftbench::emulator {

std::span<std::uint8_t> FlashMemory::begin(const FlashOperation& operation, Duration takes) {
    changing_ = bytes_.subspan(operation.address - flash_address, operation.size);
    before_.assign(changing_.begin(), changing_.end());
    last_ = operation;
    if (operation.erase)
        std::erase_if(torn_,
                      [&](const FlashOperation& each) { return operation.covers(each.address); });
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
    if (has_ecc && undone_in_eight % 8 != 0) torn_.push_back(last_);
    busy_until_ = Time{0};
}

bool FlashMemory::is_torn(std::uint32_t address) const {
    const std::uint32_t byte = address < flash_address ? address + flash_address : address;
    return std::ranges::any_of(torn_,
                               [&](const FlashOperation& each) { return each.covers(byte); });
}

}  // namespace liftbench::emulator
