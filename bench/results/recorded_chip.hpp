#pragma once

#include <sstream>

#include <recording.pb.h>

#include <liftbench/bench/spec/chip_settings.hpp>

namespace liftbench::bench {

inline void store_chip(recording::Chip& out, const ChipSettings& chip) {
    out.set_flash_size(chip.flash_size);
    out.set_ram_size(chip.ram_size);
    out.set_pin_count(chip.pin_count);
    out.set_crystal_hz(chip.crystal_hz);
    if (chip.image_address) out.set_image_address(*chip.image_address);
    for (const Pin pin : chip.can_rx) {
        if (!out.can_rx().empty()) out.mutable_can_rx()->push_back(' ');
        out.mutable_can_rx()->append(pin.name());
    }
    for (const ChipSettings::Range& range : chip.ranges) {
        recording::Chip::Range& entry = *out.add_ranges();
        entry.set_address(range.address);
        entry.set_size(range.size);
        if (range.constant) entry.set_constant(*range.constant);
    }
    out.set_fixed_baud(chip.has_fixed_baud);
    out.set_runs_fault_handlers(chip.runs_fault_handlers);
    out.set_runs_every_loop(chip.runs_every_loop);
    for (const std::uint32_t id : chip.pinned_wires) out.add_pinned_wires(id);
}

inline ChipSettings restore_chip(const recording::Chip& in) {
    ChipSettings chip{.flash_size = in.flash_size(),
                      .ram_size = in.ram_size(),
                      .pin_count = in.pin_count(),
                      .crystal_hz = in.crystal_hz(),
                      .has_fixed_baud = in.fixed_baud(),
                      .runs_fault_handlers = in.runs_fault_handlers(),
                      .runs_every_loop = in.runs_every_loop(),
                      .pinned_wires = {in.pinned_wires().begin(), in.pinned_wires().end()}};
    std::istringstream names{in.can_rx()};
    for (std::string name; names >> name;) {
        if (const std::optional<Pin> pin = Pin::parse(name)) chip.can_rx.push_back(*pin);
    }
    if (in.has_image_address()) chip.image_address = in.image_address();
    for (const recording::Chip::Range& entry : in.ranges()) {
        chip.ranges.push_back(
            {entry.address(), entry.size(),
             entry.has_constant() ? std::optional{entry.constant()} : std::nullopt});
    }
    return chip;
}

}  // namespace liftbench::bench
