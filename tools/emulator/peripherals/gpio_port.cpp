#include "emulator/peripherals/gpio_port.hpp"

#include <bit>
#include <utility>

namespace liftbench::emulator {
namespace {

constexpr std::uint32_t all_of_port = 0xFFFF;
constexpr unsigned lckk = 16;

}  // namespace

GpioPort::GpioPort(Chip& chip, const Offsets& offsets, char port, Pins& pins)
    : Peripheral{chip}, offsets_{offsets}, port_{port}, pins_{pins} {
    for (const std::uint32_t offset : {offsets.idr, offsets.bsrr, offsets.brr})
        add_register({offset});
    for (const std::uint32_t offset : {offsets.odr, offsets.lckr})
        add_register({offset, all_of_port});
}

void GpioPort::reset() {
    reset_registers();
    lock_step_ = 0;
    apply(all_of_port);
    configured(all_of_port);
}

std::optional<std::uint32_t> GpioPort::peek(std::uint32_t offset) {
    return offset == offsets_.idr ? pins_.levels(port_) : Peripheral::peek(offset);
}

Time GpioPort::reads_same_until(std::uint32_t offset) {
    return offset == offsets_.idr ? pins_.levels_same_until(port_) : never;
}

/// Nothing for a register that does not set outputs.
std::optional<std::uint32_t> GpioPort::output_after(std::uint32_t offset,
                                                    std::uint32_t value) const {
    if (offset == offsets_.odr) return value & all_of_port;
    if (offset == offsets_.brr) return reg(offsets_.odr) & ~value;
    if (offset != offsets_.bsrr) return std::nullopt;
    return (reg(offsets_.odr) & ~(value >> 16)) | (value & all_of_port);
}

Time GpioPort::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (const std::optional<std::uint32_t> after = output_after(offset, value))
        return after == reg(offsets_.odr) ? never : at_once;
    return offset == offsets_.lckr ? at_once : never_if_held(offset, value);
}

bool GpioPort::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    if (const std::optional<std::uint32_t> after = output_after(offset, value)) {
        const std::uint32_t changes = std::exchange(reg(offsets_.odr), *after) ^ *after;
        apply(changes);
        latched(changes);
    } else if (offset == offsets_.lckr) {
        write_lock(value);
    } else if (offset != offsets_.idr) {
        write_configuration(offset, value);
    }
    return true;
}

void GpioPort::write_configuration(std::uint32_t offset, std::uint32_t value) {
    const auto [width, first] = fields_of(offset);
    const std::uint32_t locked = has_bit(reg(offsets_.lckr), lckk) ? reg(offsets_.lckr) : 0;
    std::uint32_t changes = 0;
    for (unsigned place = 0; place < std::min(32 / width, Pin::per_port); ++place) {
        const std::uint32_t differs = (reg(offset) ^ value) & ((1U << width) - 1) << width * place;
        if (differs == 0 || has_bit(locked, first + place)) continue;
        reg(offset) ^= differs;
        changes |= 1U << (first + place);
    }
    apply(changes);
    configured(changes);
}

// The key is LCKK written as 1, 0 and 1, with the same pins each time.
void GpioPort::write_lock(std::uint32_t value) {
    std::uint32_t& lock = reg(offsets_.lckr);
    if (has_bit(lock, lckk)) return;
    const bool key = has_bit(value, lckk);
    const bool follows = (value & all_of_port) == lock && key == (lock_step_ != 1);
    lock_step_ = follows ? lock_step_ + 1 : as_bit(key, 0);
    lock = (value & all_of_port) | as_bit(lock_step_ == 3, lckk);
}

void GpioPort::apply(std::uint32_t numbers) {
    for (; numbers != 0; numbers &= numbers - 1) {
        const auto number = static_cast<unsigned>(std::countr_zero(numbers));
        pins_.set_up({port_, number}, set_up_of(number));
    }
}

}  // namespace liftbench::emulator
