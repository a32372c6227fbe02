#include "emulator/stm32f1/f103.hpp"

#include <algorithm>
#include <utility>

#include "emulator/peripherals/bxcan.hpp"
#include "emulator/peripherals/crc_unit.hpp"
#include "emulator/peripherals/dma.hpp"
#include "emulator/peripherals/exti.hpp"
#include "emulator/peripherals/watchdogs.hpp"
#include "emulator/stm32f1/backup_domain.hpp"
#include "emulator/stm32f1/f103_description.hpp"
#include "emulator/stm32f1/flash_controller.hpp"
#include "emulator/stm32f1/gpio.hpp"
#include "emulator/stm32f1/i2c.hpp"
#include "emulator/stm32f1/spi.hpp"
#include "emulator/stm32f1/usart.hpp"

namespace liftbench::emulator::stm32f1 {
namespace {

constexpr std::uint32_t exti_lines = 0x7FFFF;
constexpr unsigned alarm_line = 17;
constexpr unsigned dma1_channels = 7, dma2_channels = 5;

Density density_of(std::size_t flash_size) {
    const std::size_t kilobytes = flash_size / 1024;
    return kilobytes <= 128 ? Density::medium : (kilobytes <= 512 ? Density::high : Density::extra);
}

// The ID reads 0 without a debugger.
constexpr std::array<Register, 2> debug_registers{{{0x0}, {0x4, 0x3FFFE7}}};

class F103 final : public Microcontroller {
public:
    F103(Chip& chip, std::span<std::uint8_t> flash_bytes, const BoardSettings& settings)
        : Microcontroller{chip,
                          flash_bytes,
                          settings,
                          {0x411FC231, f103_irq_names(density_of(flash_bytes.size())), 9000}},
          density_{density_of(flash_bytes.size())},
          power_{chip, pins},
          clocks_{
              chip, power_, {settings.external_hz(), on_blue_pill()}, [this] { follow_clocks(); }},
          flash_controller_{chip, flash, clocks_},
          backup_{chip, power_, density_ == Density::medium ? 10U : 42U},
          rtc_{chip, power_, [this] { alarm(); }},
          afio_{chip, [this] { follow_remaps(); }},
          exti_{chip, exti_lines, pins, triggers, system},
          dma1_{chip, "DMA1", dma1_channels},
          dma2_{chip, "DMA2", dma2_channels},
          can_{chip, pins, settings.bus_of(0)},
          adc2_{chip, f103_adc(2), pins, triggers} {
        serial.usart = on_blue_pill() ? "USART1" : "USART2";
        can = {&can_};
        bus.add_dma(dma1_);
        bus.add_dma(dma2_);
        for (const BlockDescription& block : f103_blocks()) {
            if (block.least <= density_) add(block);
        }
    }

    void reset(Reset cause) override {
        reset_peripherals(cause);
        clocks_.record_reset(cause);
        follow_clocks();
    }

    void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) override {
        flash_controller_.store(address, size, value);
    }

    // In standby only the backup domain and the IWDG keep their power, and nothing but a reset
    // wakes the core.
    void enter_deep_sleep() override {
        clocks_.halt();
        if (!power_.chooses_standby()) return;
        for (const Part& part : parts_) {
            if (part.model == &power_ || (!part.block->gate.bit && part.model != &exti_)) continue;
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
    };

    bool on_blue_pill() const { return settings_.identity.model == board::Model::blue_pill; }

    /// From 0x1FFFF7E0: the size of the flash, the unique ID, and the option bytes as delivered.
    std::vector<Register> signature_registers() const {
        const auto kilobytes = static_cast<std::uint32_t>(flash.bytes().size() / 1024);
        std::vector<Register> all{
            {0x00, 0, 0xFFFF0000 | kilobytes}, {0x04, 0, 0xFFFFFFFF}, {0x20, 0, 0x00FF5AA5}};
        for (const std::uint32_t offset : {0x08U, 0x0CU, 0x10U})
            all.push_back({offset, 0, unique_id(offset)});
        for (const std::uint32_t offset : {0x24U, 0x28U, 0x2CU})
            all.push_back({offset, 0, 0x00FF00FF});
        return all;
    }

    /// Null for a block that has no model.
    Peripheral* model_for(std::string_view name) {
        const std::initializer_list<std::pair<std::string_view, Peripheral*>> members{
            {"RCC", &clocks_}, {"FLASH", &flash_controller_},
            {"PWR", &power_},  {"BKP", &backup_},
            {"RTC", &rtc_},    {"AFIO", &afio_},
            {"EXTI", &exti_},  {"DMA1", &dma1_},
            {"DMA2", &dma2_},  {"CAN", &can_},
            {"ADC2", &adc2_}};
        for (const auto& [its_name, member] : members) {
            if (its_name == name) return member;
        }
        const std::string_view kind = name.substr(0, name.size() - 1);
        const auto number = static_cast<unsigned>(name.back() - '0');
        if (kind == "GPIO") return ports_.emplace_back(own<Gpio>(name.back(), pins));
        if (kind == "USART" || kind == "UART") return own<Usart>(std::string{name}, pins, serial);
        if (kind == "SPI") return own<Spi>(std::string{name}, pins);
        if (kind == "I2C") return own<I2c>();
        if (kind == "TIM") return own<Timer>(f103_timer(number), pins, triggers);
        if (kind == "ADC")
            return own<Adc>(f103_adc(number), pins, triggers, number == 1 ? &adc2_ : nullptr);
        if (name == "IWDG") return own<IndependentWatchdog>(60'000, false);
        if (name == "WWDG") return own<WindowWatchdog>(0x180U);
        if (name == "CRC") return own<CrcUnit>(false);
        if (name == "DBGMCU") return own<Peripheral>(debug_registers);
        if (name != "the signature's") return nullptr;
        return own<Peripheral>(signature_registers());
    }

    void add(const BlockDescription& block) {
        Peripheral* const model = model_for(block.name);
        const std::size_t place = bus.add({std::string{block.name}, block.base, block.size, model,
                                           block.irqs, block.gate.name()});
        if (model == nullptr) return;
        parts_.push_back({&block, model, place});
        for (unsigned request = 0; request < block.dma.size(); ++request) {
            const unsigned channel = block.dma[request];
            if (channel > dma1_channels) {
                dma2_.connect(channel - dma1_channels, *model, request);
            } else if (channel > 0) {
                dma1_.connect(channel, *model, request);
            }
        }
    }

    void follow_clocks() {
        flash_controller_.check_clocks();
        set_core_clock(clocks_.hz(ClockDomain::ahb));
        can_.transceiver().runs_on_internal_oscillator = clocks_.runs_on_internal_oscillator();
        for (const Part& part : parts_) {
            const Gate& gate = part.block->gate;
            const bool clocked = bus.block(part.place).clocked = clocks_.enabled(gate);
            part.model->set_clock(clocked ? clocks_.hz(gate.domain) : 0);
            if (clocks_.in_reset(gate)) part.model->reset_and_report();
        }
        if (!clocks_.backup_in_reset()) return;
        backup_.lose_power();
        rtc_.lose_power();
    }

    /// Small packages have no port D but for PD2, and their PD0 and PD1 take no remapped function.
    std::vector<Pin> pins_named(std::string_view names) const {
        std::vector<Pin> all;
        while (!names.empty()) {
            const std::size_t end = std::min(names.find(' '), names.size());
            const Pin named = Pin::parse(names.substr(0, end)).value_or(Pin{});
            const bool bonded =
                named.port < 'D' || named == Pin{'D', 2} || settings_.package() >= 100;
            all.push_back(bonded ? named : Pin{});
            names.remove_prefix(std::min(end + 1, names.size()));
        }
        return all;
    }

    void follow_remaps() {
        for (const Part& part : parts_) {
            const std::vector<std::string_view>& choices = part.block->pins;
            if (choices.empty()) continue;
            part.model->route(
                pins_named(choices[(afio_.remap() >> part.block->remap_bit) % choices.size()]));
        }
        exti_.route(afio_.exti_pins());
        for (const char port : {'A', 'B'})
            ports_.at(static_cast<std::size_t>(port - 'A'))
                ->lend_to_debug_port(afio_.debug_pins(port));
    }

    void alarm() {
        exti_.edge(alarm_line, true);
        power_.wake();
    }

    Density density_;
    PowerControl power_;
    ClockTree clocks_;
    FlashController flash_controller_;
    BackupRegisters backup_;
    RealTimeClock rtc_;
    Afio afio_;
    Exti exti_;
    Dma dma1_;
    Dma dma2_;
    BxCan can_;
    Adc adc2_;
    std::vector<Gpio*> ports_;
    std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Microcontroller> make_f103(Chip& chip, std::span<std::uint8_t> flash,
                                           const BoardSettings& settings) {
    return std::make_unique<F103>(chip, flash, settings);
}

}  // namespace liftbench::emulator::stm32f1
