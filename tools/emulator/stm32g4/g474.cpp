#include "emulator/stm32g4/g474.hpp"

#include <algorithm>
#include <string>

#include "emulator/peripherals/crc_unit.hpp"
#include "emulator/peripherals/watchdogs.hpp"
#include "emulator/stm32g4/adc.hpp"
#include "emulator/stm32g4/backup_domain.hpp"
#include "emulator/stm32g4/dac.hpp"
#include "emulator/stm32g4/dma_multiplexer.hpp"
#include "emulator/stm32g4/fdcan.hpp"
#include "emulator/stm32g4/flash_controller.hpp"
#include "emulator/stm32g4/g474_description.hpp"
#include "emulator/stm32g4/gpio.hpp"
#include "emulator/stm32g4/i2c.hpp"
#include "emulator/stm32g4/random_numbers.hpp"
#include "emulator/stm32g4/spi.hpp"
#include "emulator/stm32g4/usart.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

// The other lines come straight from peripherals, whose own interrupts wake the core here.
constexpr std::uint32_t exti_lines_with_edges = 0xE07FFFFF;
constexpr std::array<Register, 8> more_of_exti{{{0x00, ~0U, 0x1F840000},
                                                {0x04, ~0U},
                                                {0x20, 0xFFF, 0xC3C},
                                                {0x24, 0xFFF},
                                                {0x28, 0x3C3},
                                                {0x2C, 0x3C3},
                                                {0x30},
                                                {0x34}}};

constexpr std::array<Register, 5> debug_registers{
    {{0x00, 0, 0x20036469}, {0x04, 0xE7}, {0x08, 0xC0601C3F}, {0x0C, 2}, {0x10, 0x3C172800}}};

constexpr Pin boot0_pin{'B', 8};

class G474 final : public Microcontroller {
public:
    G474(Chip& chip, std::span<std::uint8_t> flash_bytes, const BoardSettings& settings)
        : Microcontroller{chip, flash_bytes, settings, {0x410FC241, g474_irq_names(), 1000, true}},
          power_{chip, pins, [this] { follow_clocks(); }},
          clocks_{chip,
                  power_,
                  {settings.external_hz(), settings.oscillator_hz == 0},
                  [this] { follow_clocks(); }},
          flash_controller_{chip, flash, clocks_, power_},
          exti_{chip, exti_lines_with_edges, pins, triggers, system, more_of_exti},
          backup_{chip, power_},
          rtc_{chip, power_, exti_},
          dma1_{chip, "DMA1", DmaMultiplexer::channels_each},
          dma2_{chip, "DMA2", DmaMultiplexer::channels_each},
          multiplexer_{chip, dma1_, dma2_},
          adc12_{chip, [this] { follow_clocks(); }},
          adc345_{chip, [this] { follow_clocks(); }},
          can_shared_{chip} {
        serial.usart = "LPUART1";
        bus.add_dma(dma1_);
        bus.add_dma(dma2_);
        for (const BlockDescription& block : g474_blocks()) add(block);
        follow_pins();
    }

    void reset(Reset cause) override {
        reset_peripherals(cause);
        clocks_.record_reset(cause);
        follow_clocks();
        if (pins.volts(boot0_pin) > Pins::supply_volts / 2) warn_of_boot0("is high at a reset");
    }

    void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) override {
        flash_controller_.store(address, size, value);
    }

    void load_from_torn_flash(std::uint32_t address) override {
        if (flash_controller_.flag_ecc_error(address)) system.pend(exception::nmi);
    }

    // In standby only the backup domain and the IWDG keep their power, and nothing but a reset
    // wakes the core.
    void enter_deep_sleep() override {
        clocks_.halt();
        if (!power_.chooses_standby()) return;
        for (const Part& part : parts_) {
            const bool is_gated = part.block->gate.in != GateRegister::none;
            if (part.model != &power_ && (is_gated || part.model == &exti_))
                part.model->reset_and_report();
        }
        system.reset();
        power_.enter_standby();
    }

    void leave_deep_sleep() override { clocks_.resume(); }

private:
    struct Part {
        const BlockDescription* block;
        Peripheral* model;
        std::size_t place;  // on the bus
        std::vector<PinChoice> pins;
    };

    /// From 0x1FFF7000: the blank OTP area, the package, the unique ID, the ADC's readings of the
    /// temperature sensor and the reference at 3 V, and the size of the flash.
    std::vector<Register> signature_registers() const {
        const auto kilobytes = static_cast<std::uint32_t>(flash.bytes().size() / 1024);
        std::vector<Register> all{{0x500, 0, 0xFFFFFFE0},
                                  {0x5A8, 0, 1655U << 16 | 1038},
                                  {0x5C8, 0, 1379U << 16},
                                  {0x5E0, 0, 0xFFFF0000 | kilobytes}};
        for (std::uint32_t offset = 0; offset < 0x400; offset += 4) all.push_back({offset, 0, ~0U});
        for (const std::uint32_t offset : {0x590U, 0x594U, 0x598U})
            all.push_back({offset, 0, unique_id(offset)});
        return all;
    }

    /// Null for a block that has no model.
    Peripheral* model_for(std::string_view name) {
        const std::initializer_list<std::pair<std::string_view, Peripheral*>> members{
            {"RCC", &clocks_},
            {"FLASH", &flash_controller_},
            {"PWR", &power_},
            {"TAMP", &backup_},
            {"RTC", &rtc_},
            {"EXTI", &exti_},
            {"DMA1", &dma1_},
            {"DMA2", &dma2_},
            {"DMAMUX", &multiplexer_},
            {"ADC12_Common", &adc12_},
            {"ADC345_Common", &adc345_},
            {"FDCAN's message RAM", &can_shared_.ram}};
        for (const auto& [its_name, member] : members) {
            if (its_name == name) return member;
        }
        if (name.starts_with("GPIO"))
            return ports_.emplace_back(own<Gpio>(name.back(), pins, [this] { follow_pins(); }));
        if (name == "SYSCFG") return own<SystemConfiguration>(exti_);
        if (name == "IWDG") return own<IndependentWatchdog>(34'000, true);
        if (name == "WWDG") return own<WindowWatchdog>(0x3800U);
        if (name == "CRC") return own<CrcUnit>(true);
        if (name == "RNG") return own<RandomNumbers>(unique_id(0));
        if (name == "DBGMCU") return own<Peripheral>(debug_registers);
        if (name == "the signature's") return own<Peripheral>(signature_registers());
        const std::size_t digits = name.find_last_not_of("0123456789") + 1;
        if (digits == name.size()) return nullptr;
        return numbered_model(std::string{name}, name.substr(0, digits),
                              static_cast<unsigned>(std::stoul(std::string{name.substr(digits)})));
    }

    Peripheral* numbered_model(const std::string& name, std::string_view kind, unsigned number) {
        if (kind.ends_with("ART")) return own<Usart>(name, pins, serial);
        if (kind == "SPI") return own<Spi>(name, pins);
        if (kind == "I2C") return own<I2c>();
        if (kind == "TIM") return own<Timer>(g474_timer(number), pins, triggers);
        if (kind == "ADC") return own<Adc>(number, number <= 2 ? adc12_ : adc345_, pins, triggers);
        if (kind == "DAC") return own<Dac>(number, pins, triggers);
        if (kind != "FDCAN") return nullptr;
        can.push_back(controllers_.emplace_back(
            own<FdCan>(number - 1, can_shared_, pins, settings_.bus_of(number - 1))));
        return controllers_.back();
    }

    void add(const BlockDescription& block) {
        Peripheral* const model = model_for(block.name);
        const std::size_t place = bus.add({std::string{block.name}, block.base, block.size, model,
                                           block.irqs, block.gate.name()});
        if (model == nullptr) return;
        parts_.push_back({&block, model, place, g474_pins(block.name)});
        std::erase_if(parts_.back().pins, [this](const PinChoice& choice) {
            return !bench::has_pin(settings_.family(), settings_.package(), choice.pin);
        });
        for (unsigned request = 0; request < block.dma.size(); ++request) {
            if (block.dma[request] != 0)
                multiplexer_.add_source(block.dma[request], *model, request);
        }
    }

    // The RTC counts without its bus's clock.
    std::uint32_t clock_of(const Part& part) const {
        const Gate& gate = part.block->gate;
        if (gate.kernel == Kernel::rtc) return clocks_.hz(gate);
        const bool may_wake =
            gate.kernel == Kernel::serial && static_cast<const Usart*>(part.model)->may_wake();
        if (!clocks_.enabled(gate) || (clocks_.halted() && !may_wake)) return 0;
        if (gate.kernel != Kernel::adc) return clocks_.hz(gate);
        return (part.block->name < "ADC3" ? adc12_ : adc345_)
            .adc_hz(clocks_.hz(gate), clocks_.core_hz());
    }

    void follow_clocks() {
        clocks_.check_system_clock();
        flash_controller_.check_clocks();
        set_core_clock(clocks_.core_hz());
        can_shared_.clock_source = clocks_.fdcan_source();
        for (FdCan* const each : controllers_)
            each->transceiver().runs_on_internal_oscillator =
                clocks_.fdcan_runs_on_internal_oscillator();
        for (const Part& part : parts_) {
            bus.block(part.place).clocked = clocks_.enabled(part.block->gate);
            part.model->set_clock(clock_of(part));
            if (clocks_.in_reset(part.block->gate)) part.model->reset_and_report();
        }
        if (!clocks_.backup_in_reset()) return;
        backup_.lose_power();
        rtc_.lose_power();
    }

    // Of several pins with one function, the first counts.
    void follow_pins() {
        for (const Part& part : parts_) {
            if (part.pins.empty()) continue;
            std::vector<Pin> routes(part.pins.back().function + 1);
            for (const auto& [function, pin, alternate] : part.pins) {
                const Gpio& port = *ports_.at(pin.index() / Pin::per_port);
                if (!routes[function].exists() &&
                    (!alternate || port.function_of(pin.number) == alternate))
                    routes[function] = pin;
            }
            if (part.block->gate.kernel == Kernel::fdcan && routes.back() == boot0_pin)
                warn_of_boot0("is FDCAN1's RX, which a transceiver holds high");
            part.model->route(std::move(routes));
        }
    }

    void warn_of_boot0(const std::string& state) {
        chip_.note_state("PB8 " + state +
                         ". It is BOOT0, so silicon starts ST's ROM loader unless the option "
                         "nSWBOOT0 is cleared");
    }

    PowerControl power_;
    ClockTree clocks_;
    FlashController flash_controller_;
    Exti exti_;
    BackupRegisters backup_;
    RealTimeClock rtc_;
    Dma dma1_;
    Dma dma2_;
    DmaMultiplexer multiplexer_;
    AdcCommon adc12_;
    AdcCommon adc345_;
    FdCanShared can_shared_;
    std::vector<FdCan*> controllers_;
    std::vector<Gpio*> ports_;
    std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Microcontroller> make_g474(Chip& chip, std::span<std::uint8_t> flash,
                                           const BoardSettings& settings) {
    return std::make_unique<G474>(chip, flash, settings);
}

}  // namespace liftbench::emulator::stm32g4
