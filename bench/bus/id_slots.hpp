#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::bench {

/// Numbers IDs from 1 as they are added. Low extended IDs are found in one step.
class IdSlots {
public:
    static constexpr std::uint32_t none = 0;

    std::uint32_t find(FrameId id) const {
        if (offset_of(id) < near_.size()) return near_[offset_of(id)];
        const auto found = far_.find(id.raw());
        return found == far_.end() ? none : found->second;
    }

    /// Returns the slot that it gives to the ID, which must be new.
    std::uint32_t add(FrameId id) {
        ids_.push_back(id);
        const auto slot = static_cast<std::uint32_t>(ids_.size());
        if (offset_of(id) >= low_ids) return far_[id.raw()] = slot;
        if (offset_of(id) >= near_.size()) near_.resize(offset_of(id) + 1, none);
        return near_[offset_of(id)] = slot;
    }

    /// The IDs, in the order of their slots.
    const std::vector<FrameId>& ids() const { return ids_; }

private:
    static constexpr std::uint32_t low_ids = 0x20000;

    static std::uint32_t offset_of(FrameId id) { return id.raw() - FrameId::extended(0).raw(); }

    std::vector<FrameId> ids_;
    std::vector<std::uint32_t> near_;
    std::unordered_map<std::uint32_t, std::uint32_t> far_;
};

}  // namespace liftbench::bench
