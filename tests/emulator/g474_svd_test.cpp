// The models of the STM32G474 against ST's description of the chip.

#include "emulator/chip_fixture.hpp"
#include "emulator/stm32g4/g474_description.hpp"
#include "emulator/svd_file.hpp"

namespace liftbench::emulator {
namespace {

struct G474Svd : BareG474, SvdFile {
    void SetUp() override {
        if (!open("STM32G474.svd")) GTEST_SKIP() << "there is no STM32G474.svd";
    }

    void start_for(const SvdRegister& tested) const {
        chip->reset(Reset::power);
        if (!tested.name.starts_with("RCC.")) enable_all_clocks();
    }
};

TEST_F(G474Svd, EveryModelledBlockLiesAtItsAddressAndHasItsGate) {
    int blocks = 0;
    int gates = 0;
    for (const stm32g4::BlockDescription& described : stm32g4::g474_blocks()) {
        const std::string name{described.name};
        if (const pugi::xml_node block = block_named(name);
            !block.empty() && !described.irqs.empty()) {
            ++blocks;
            EXPECT_EQ(described.base, svd_number(block, "baseAddress")) << name;
        }
        const pugi::xml_node field = block_named("RCC").find_node(
            [&](pugi::xml_node each) { return name + "EN" == each.child_value("name"); });
        if (!field || described.gate.in == stm32g4::GateRegister::none || name == "RTC") continue;
        ++gates;
        EXPECT_STREQ(described.gate.name(), field.parent().parent().child_value("name")) << name;
        EXPECT_EQ(described.gate.bit, svd_number(field, "bitOffset")) << name;
    }
    EXPECT_GE(blocks, 45);
    EXPECT_GE(gates, 40);
}

TEST_F(G474Svd, EveryBlockRaisesInterruptsThatHaveItsName) {
    int checked = 0;
    for (const stm32g4::BlockDescription& block : stm32g4::g474_blocks()) {
        if (block.name == "EXTI" || block.name == "ADC2") continue;
        for (const unsigned irq : block.irqs) {
            ++checked;
            EXPECT_THAT(stm32g4::g474_irq_names()[irq],
                        testing::HasSubstr(
                            block.name.starts_with("DAC") ? "DAC" : std::string{block.name}));
        }
    }
    EXPECT_GE(checked, 90);
}

TEST_F(G474Svd, EveryRegisterIsThereWithItsResetValue) {
    // What follows the pins, the option bytes or the chip's revision, and where the file
    // contradicts its own fields or its other instances of the block.
    const char* const otherwise =
        "GPIO[AB].IDR|GPIOB.OSPEEDR|RCC.RCC_(CR|AHB1SMENR)|FLASH.FLASH_(OPTR|PCROP|WRP|SEC).*|"
        "DBGMCU.IDCODE|EXTI.IMR.|USART..ISR|SPI[234].CR.|ADC[35].CR|TIM15.AF1";
    const char* const not_modelled = "FLASH.FLASH_PDKEYR";
    const std::vector<SvdRegister> all = registers_of(*chip);
    EXPECT_GT(all.size(), 1000U);
    for (const SvdRegister& each : all) {
        start_for(each);
        const std::optional<std::uint32_t> value = chip->bus.peek(each.address, 4);
        EXPECT_EQ(!value, svd_name_fits(each.name, not_modelled)) << each.name;
        if (value && !svd_name_fits(each.name, otherwise)) {
            EXPECT_EQ(*value, each.at_reset) << each.name;
        }
    }
}

TEST_F(G474Svd, EveryRegisterHoldsItsWritableBits) {
    // Flags that a write clears, bits that start something, and what a key or a mode guards.
    const char* const acting =
        ".*[._](I?SR|ICSR|SCR|PR.|LCKR|DMAR|TDR)|(CRC|SPI.).DR|RCC.RCC_(BDCR|CSR)|FLASH.FLASH_[^A]."
        "*|"
        "FDCAN..FDCAN_(TEST|TSCV|ECR|PSR|IR|TXBAR|TXBCR)|FDCAN[23].FDCAN_CKDIV|SYSCFG.CFGR2|I2C.."
        "CR2|ADC..CR";
    // Dithering and a DAC's double data are not modelled. For EXTI the file contradicts itself.
    const char* const narrower =
        "TIM([134678]|1[67]|20)\\..*_(CNT|ARR|CCR.)|DAC..DAC_DHR.*[12]|EXTI.(FTSR|SWIER)2";
    int checked = 0;
    for (const SvdRegister& each : registers_of(*chip)) {
        if (each.writable == 0 || svd_name_fits(each.name, acting) ||
            svd_name_fits(each.name, narrower))
            continue;
        start_for(each);
        for (const auto& [address, key] : {std::pair{0x40007000U, 0x300U},
                                           {0x40003000U, 0x5555U},
                                           {0x40002824U, 0xCAU},
                                           {0x40002824U, 0x53U},
                                           {0x4000280CU, 0x80U}})
            store(address, key);
        if (each.name.starts_with("FDCAN")) store((each.address & ~0x3FFU) + 0x18, 3);
        store(each.address, ~0U);
        EXPECT_EQ(load(each.address) & each.writable, each.writable) << each.name;
        ++checked;
    }
    EXPECT_GE(checked, 600);
}

}  // namespace
}  // namespace liftbench::emulator
