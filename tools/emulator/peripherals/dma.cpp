#include "emulator/peripherals/dma.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

namespace dma {
constexpr std::uint32_t isr = 0x0, ifcr = 0x4, first_channel = 0x8, channel_size = 20;
constexpr std::uint32_t ccr(unsigned index) { return first_channel + channel_size * index; }
constexpr std::uint32_t cndtr(unsigned index) { return ccr(index) + 4; }
constexpr std::uint32_t cpar(unsigned index) { return ccr(index) + 8; }
constexpr std::uint32_t cmar(unsigned index) { return ccr(index) + 12; }

// The flags of ISR have their interrupt's enable bit in the same place of CCR.
constexpr unsigned en = 0, complete = 1, half = 2, error = 3;
constexpr unsigned from_memory = 4, circ = 5, pinc = 6, minc = 7, mem2mem = 14;
constexpr Ticks item_cycles = 5;
}  // namespace dma

}  // namespace

Dma::Dma(Chip& chip, std::string name, unsigned channels)
    : Peripheral{chip}, name_{std::move(name)}, channels_(channels) {
    add_register({dma::isr});
    add_register({dma::ifcr});
    for (unsigned index = 0; index < channels; ++index) {
        add_register({dma::ccr(index), 0x7FFF});
        add_register({dma::cndtr(index), 0xFFFF});
        add_register({dma::cpar(index), 0xFFFFFFFF});
        add_register({dma::cmar(index), 0xFFFFFFFF});
    }
}

std::uint32_t Dma::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    return merged(has_register(byte_offset) ? reg(byte_offset) : 0, byte_offset, size, value);
}

bool Dma::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == dma::ifcr) {
        // Clearing a channel's global flag clears its other three, and it falls with the last.
        std::uint32_t& flags = reg(dma::isr);
        flags &= ~(value | (value & 0x11111111) * 0xF | 0x11111111);
        flags |= (flags >> 1 | flags >> 2 | flags >> 3) & 0x11111111;
    }
    if (offset < dma::first_channel || !has_register(offset)) return has_register(offset);
    const unsigned index = (offset - dma::first_channel) / dma::channel_size;
    const bool was_enabled = has_bit(reg(dma::ccr(index)), dma::en);
    if (offset == dma::cndtr(index) && was_enabled) {
        chip_.note(fmt::format("{}_CNDTR{} ignores a write while its channel is enabled", name_,
                               index + 1));
        return true;
    }
    keep(offset, value);
    if (offset == dma::cndtr(index)) channels_[index].total = reg(offset);
    if (!was_enabled) rewind(index);
    return true;
}

void Dma::rewind(unsigned index) {
    channels_[index].peripheral_address = reg(dma::cpar(index));
    channels_[index].memory_address = reg(dma::cmar(index));
}

std::optional<unsigned> Dma::most_urgent() const {
    std::optional<unsigned> best;
    for (unsigned index = 0; index < channels_.size(); ++index) {
        const std::uint32_t control = reg(dma::ccr(index));
        if (!has_bit(control, dma::en) || reg(dma::cndtr(index)) == 0) continue;
        if (!has_bit(control, dma::mem2mem) &&
            std::ranges::none_of(channels_[index].sources, &Source::asks))
            continue;
        if (!best || (control & 0x3000) > (reg(dma::ccr(*best)) & 0x3000)) best = index;
    }
    return best;
}

Time Dma::next_event() const {
    return clock().hz() != 0 && most_urgent() ? clock().time_of(free_at_) : never;
}

void Dma::advance() {
    const std::optional<unsigned> index = most_urgent();
    if (!index) return;
    free_at_ = ticks() + dma::item_cycles;
    transfer(*index);
}

void Dma::set_flag(unsigned index, unsigned flag) {
    reg(dma::isr) |= (1U << flag | 1U) << 4 * index;
}

void Dma::transfer(unsigned index) {
    struct End {
        std::uint32_t address;
        unsigned size;
    };
    Channel& channel = channels_[index];
    const std::uint32_t control = reg(dma::ccr(index));
    const auto end_at = [&](std::uint32_t address, unsigned field) {
        const unsigned size = std::min(1U << (control >> field & 3), 4U);
        return End{address & ~(size - 1), size};
    };
    const End peripheral = end_at(channel.peripheral_address, 8);
    const End memory = end_at(channel.memory_address, 10);
    const End& from = has_bit(control, dma::from_memory) ? memory : peripheral;
    const End& to = has_bit(control, dma::from_memory) ? peripheral : memory;

    const std::optional<std::uint32_t> item = chip_.dma_load(from.address, from.size);
    if (!item || !chip_.dma_store(to.address, to.size, *item & size_mask(to.size))) {
        reg(dma::ccr(index)) &= ~(1U << dma::en);
        set_flag(index, dma::error);
        return chip_.note_state(fmt::format("channel {} of {} stops with an error at 0x{:08X}",
                                            index + 1, name_, item ? to.address : from.address));
    }
    for (const Source& source : channel.sources) {
        if (source.asks()) source.peripheral->dma_served(source.request);
    }
    if (has_bit(control, dma::pinc)) channel.peripheral_address += peripheral.size;
    if (has_bit(control, dma::minc)) channel.memory_address += memory.size;
    std::uint32_t& left = reg(dma::cndtr(index));
    if (--left == channel.total / 2) set_flag(index, dma::half);
    if (left != 0) return;
    set_flag(index, dma::complete);
    for (const Source& source : channel.sources) source.peripheral->dma_finished(source.request);
    if (!has_bit(control, dma::circ)) return;
    left = channel.total;
    rewind(index);
}

std::uint32_t Dma::interrupts() const {
    std::uint32_t lines = 0;
    for (unsigned index = 0; index < channels_.size() && reg(dma::isr) != 0; ++index)
        lines |= as_bit((reg(dma::isr) >> 4 * index & reg(dma::ccr(index)) & 0xE) != 0, index);
    return lines;
}

}  // namespace liftbench::emulator
