#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <optional>

namespace liftbench::stm32 {

/// A queue between one interrupt handler and the main loop.
template <typename Item, std::size_t Capacity>
class Ring {
public:
    static_assert((Capacity & (Capacity - 1)) == 0, "the counters wrap");

    std::size_t room() const {
        return Capacity -
               (in_.load(std::memory_order_relaxed) - out_.load(std::memory_order_relaxed));
    }

    /// False if it is full.
    bool push(const Item& item) {
        if (room() == 0) return false;
        const std::size_t in = in_.load(std::memory_order_relaxed);
        items_[in % Capacity] = std::bit_cast<Cell>(item);
        std::atomic_signal_fence(std::memory_order_release);
        in_.store(in + 1, std::memory_order_relaxed);
        return true;
    }

    std::optional<Item> pop() {
        if (room() == Capacity) return std::nullopt;
        const std::size_t out = out_.load(std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_acquire);
        const auto item = std::bit_cast<Item>(items_[out % Capacity]);
        std::atomic_signal_fence(std::memory_order_release);
        out_.store(out + 1, std::memory_order_relaxed);
        return item;
    }

private:
    // These start as zeros, so that the image need not hold them.
    struct alignas(Item) Cell {
        std::array<std::byte, sizeof(Item)> bytes;
    };

    std::array<Cell, Capacity> items_{};
    std::atomic<std::size_t> in_ = 0;
    std::atomic<std::size_t> out_ = 0;
};

}  // namespace liftbench::stm32
