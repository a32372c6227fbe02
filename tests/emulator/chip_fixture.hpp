#pragma once

#include <algorithm>
#include <map>

#include <gmock/gmock.h>

#include "emulator/microcontroller.hpp"

namespace liftbench::emulator {

/// A chip with no core, on its internal oscillator. A test takes the core's place.
struct BareChip : testing::Test, Chip {
    explicit BareChip(std::size_t flash_kb = 128, BoardSettings of_board = {})
        : flash(flash_kb * 1024, 0xFF), settings{std::move(of_board)} {
        if (flash_kb > 128 && settings.family() == board::Family::stm32f103)
            settings.pin_count = 144;
        chip = make_microcontroller(*this, flash, settings);
        chip->reset(Reset::power);
    }

    Time now() const override { return time; }
    void note(const std::string& text) override { notes.push_back(text); }
    void note_state(const std::string& text) override { notes.push_back(text); }
    void fail(const std::string& text) override { stopped(text); }
    void bus_error(std::uint32_t /*address*/, const std::string& text) override { stopped(text); }
    void not_modelled(const std::string& what) override { stopped(what); }
    virtual void stopped(const std::string& why) { ADD_FAILURE() << why; }
    void print(std::string_view line) override { lines.emplace_back(line); }
    void request_reset(Reset cause) override { resets.push_back(cause); }

    // DMA finds a word of its own at each address of the RAM.
    std::optional<std::uint32_t> dma_load(std::uint32_t address, unsigned size) override {
        if (address < ram_address) return std::nullopt;
        return address >> 28 == 2 ? ram[address] : chip->bus.load(address, size);
    }
    bool dma_store(std::uint32_t address, unsigned size, std::uint32_t value) override {
        if (address >> 28 == 2) {
            ram[address] = value;
        } else {
            chip->bus.store(address, size, value);
        }
        return true;
    }

    std::uint32_t load(std::uint32_t address) const { return chip->bus.load(address, 4); }
    void store(std::uint32_t address, std::uint32_t value) const {
        chip->bus.store(address, 4, value);
    }

    void enable_all_clocks() const {
        const std::vector<std::uint32_t> of_f103{0x14, 0x18, 0x1C};
        const std::vector<std::uint32_t> of_g474{0x48, 0x4C, 0x58, 0x5C, 0x60};
        for (const std::uint32_t offset :
             settings.family() == board::Family::stm32f103 ? of_f103 : of_g474)
            store(0x40021000 + offset, ~0U);
    }

    void pass(Duration duration) {
        const Time end = time + duration;
        for (chip->settle(); chip->bus.next_event() <= end; chip->settle(), ++events) {
            time = std::max(time, chip->bus.next_event());
            chip->bus.advance();
        }
        time = end;
    }

    bool raised(unsigned irq) const {
        chip->settle();
        return exception::is_in(chip->bus.lines(), exception::first_irq + irq);
    }

    /// Gives a pin of an STM32F103 its four bits of CRL or CRH.
    void configure(Pin pin, std::uint32_t mode) const {
        const std::uint32_t address = 0x40010800 + pin.index() / 16 * 0x400 + pin.number / 8 * 4;
        const unsigned shift = pin.number % 8 * 4;
        store(address, (load(address) & ~(0xFU << shift)) | mode << shift);
    }

    void drive(Pin pin, bool high) const { chip->pins.drive(pin, PinDrive::level(high)); }

    /// The states of a watched pin since this was last called for it.
    std::vector<PinState> states_of(Pin pin) {
        for (const auto& [changed, state] : chip->pins.take_changes())
            states[changed.index()].push_back(state);
        return std::exchange(states[pin.index()], {});
    }

    Time time{0};
    unsigned events = 0;
    std::vector<std::string> notes;
    std::vector<std::string> lines;
    std::vector<Reset> resets;
    std::map<std::uint32_t, std::uint32_t> ram;
    std::map<unsigned, std::vector<PinState>> states;
    std::vector<std::uint8_t> flash;
    BoardSettings settings;
    std::unique_ptr<Microcontroller> chip;
};

/// An STM32G474 whose three controllers are each on a bus of 500 kbit/s and 2 Mbit/s.
struct BareG474 : BareChip {
    BareG474()
        : BareChip{512,
                   {.identity = {.baud = 115'200, .model = board::Model::nucleo_g474re},
                    .buses = std::vector<CanBus>(3, {{500'000, 2'000'000}})}} {}

    void stopped(const std::string& why) override { stops.push_back(why); }

    /// Gives a pin an alternate function.
    void connect(Pin pin, std::uint32_t function) const {
        const std::uint32_t port = 0x48000000 + pin.index() / 16 * 0x400;
        const std::uint32_t choices = port + 0x20 + pin.number / 8 * 4;
        store(choices, load(choices) | function << pin.number % 8 * 4);
        store(port, load(port) & ~(1U << 2 * pin.number));
    }

    std::vector<std::string> stops;
};

}  // namespace liftbench::emulator
