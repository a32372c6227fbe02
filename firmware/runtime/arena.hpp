#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace liftbench::firmware {

/// Hands out a fixed block of memory, and never takes any back.
class Arena {
public:
    explicit Arena(std::span<std::byte> memory) : next_{memory.data()}, left_{memory.size()} {}

    /// Constructs an object. Null once the memory is used up.
    template <typename T, typename... Args>
    T* create(Args&&... args) {
        static_assert(std::is_trivially_destructible_v<T>, "nothing in an arena is destroyed");
        void* place = take(sizeof(T), alignof(T));
        return place == nullptr ? nullptr : new (place) T{std::forward<Args>(args)...};
    }

    /// Constructs an array. Empty once the memory is used up.
    template <typename T>
    std::span<T> create_array(std::size_t count) {
        static_assert(std::is_trivially_destructible_v<T>, "nothing in an arena is destroyed");
        auto* first = static_cast<T*>(take(count * sizeof(T), alignof(T)));
        if (first == nullptr) return {};
        std::uninitialized_value_construct_n(first, count);
        return {first, count};
    }

    /// All that is left, aligned to 8 bytes.
    std::span<std::byte> take_rest() {
        if (take(0, 8) == nullptr) return {};
        return {static_cast<std::byte*>(next_), std::exchange(left_, 0)};
    }

    bool exhausted() const { return exhausted_; }

private:
    void* take(std::size_t size, std::size_t alignment) {
        void* place = std::align(alignment, size, next_, left_);
        if (place == nullptr) {
            exhausted_ = true;
            return nullptr;
        }
        next_ = static_cast<std::byte*>(place) + size;
        left_ -= size;
        return place;
    }

    void* next_;
    std::size_t left_;
    bool exhausted_ = false;
};

}  // namespace liftbench::firmware
