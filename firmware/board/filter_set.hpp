#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::board {

/// An ID as bxCAN's mailboxes and 32-bit filters hold it.
struct IdWord {
    static constexpr std::uint32_t extended = 1U << 2;
    static constexpr std::uint32_t remote = 1U << 1;

    static constexpr std::uint32_t of(FrameId id) {
        return (id.is_extended() ? id.number() << 3 | extended : id.number() << 21) |
               (id.is_remote() ? remote : 0);
    }

    static constexpr FrameId id_in(std::uint32_t word) {
        const FrameId id =
            (word & extended) != 0 ? FrameId::extended(word >> 3) : FrameId::standard(word >> 21);
        return (word & remote) != 0 ? id.as_remote() : id;
    }
};

/// Masks that let through all the IDs added, and few others. Exact IDs would not do: bxCAN's
/// banks hold 28, and an FDCAN's list 16 extended ones.
class FilterSet {
public:
    static constexpr std::size_t banks = 14;

    /// `most` must be from 1 to `banks`.
    constexpr explicit FilterSet(std::size_t most = banks) : most_{most} {}

    /// Both members are laid out as an `IdWord`.
    struct Filter {
        std::uint32_t id = 0;
        std::uint32_t mask = 0;  ///< the bits that must be as in `id`
    };

    /// Extended IDs that differ only in their low byte share a filter. When the filters run out,
    /// the two most alike are merged.
    constexpr void add(FrameId id) {
        const Filter exact{IdWord::of(id), id.is_extended() ? 0xFFFFFFFE : 0xFFE00006};
        for (std::size_t i = 0; i < size_; ++i) {
            if (((filters_[i].id ^ exact.id) & filters_[i].mask & ~low_byte) != 0) continue;
            filters_[i] = merged(filters_[i], exact);
            return;
        }
        filters_[size_++] = exact;
        if (size_ > most_) merge_nearest();
    }

    constexpr std::span<const Filter> filters() const { return {filters_.data(), size_}; }

private:
    static constexpr std::uint32_t low_byte = 0xFFU << 3;

    static constexpr Filter merged(Filter a, Filter b) {
        return {a.id, a.mask & b.mask & ~(a.id ^ b.id)};
    }

    constexpr void merge_nearest() {
        std::size_t kept = 0;
        std::size_t gone = 1;
        const auto sharpness = [this](std::size_t a, std::size_t b) {
            return std::popcount(merged(filters_[a], filters_[b]).mask & ~low_byte);
        };
        for (std::size_t a = 0; a < size_; ++a) {
            for (std::size_t b = a + 1; b < size_; ++b) {
                if (sharpness(a, b) <= sharpness(kept, gone)) continue;
                kept = a;
                gone = b;
            }
        }
        filters_[kept] = merged(filters_[kept], filters_[gone]);
        filters_[gone] = filters_[--size_];
    }

    std::array<Filter, banks + 1> filters_{};
    std::size_t most_;
    std::size_t size_ = 0;
};

}  // namespace liftbench::board
