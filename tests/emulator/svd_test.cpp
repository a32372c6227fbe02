// The models against ST's description of the chip.

#include "emulator/chip_fixture.hpp"
#include "emulator/stm32f1/f103_description.hpp"
#include "emulator/svd_file.hpp"

namespace liftbench::emulator {
namespace {

/// The largest member of the family has every block that the emulator models.
struct Svd : BareChip, SvdFile {
    Svd() : BareChip{1024} { other_names = {{"CAN", "CAN1"}, {"DBGMCU", "DBG"}}; }

    void SetUp() override {
        if (!open("STM32F103.svd")) GTEST_SKIP() << "there is no STM32F103.svd";
    }

    // Writing ones everywhere chooses modes that are not modelled.
    void stopped(const std::string& /*why*/) override {}

    std::vector<SvdRegister> registers() const {
        std::vector<SvdRegister> all = registers_of(*chip);
        // The file derives DMA2 from DMA1, but ST's header gives it five channels.
        std::erase_if(all, [](const SvdRegister& each) {
            return each.name.starts_with("DMA2.") && each.name.back() > '5' &&
                   each.name.back() <= '7';
        });
        return all;
    }

    /// Starts the chip, with a clock for every block but as RCC's own registers are at reset.
    void start_for(const SvdRegister& tested) const {
        chip->reset(Reset::power);
        if (!tested.name.starts_with("RCC.")) enable_all_clocks();
    }
};

TEST_F(Svd, EveryModelledBlockLiesAtItsAddressAndHasItsInterrupts) {
    int checked = 0;
    for (const stm32f1::BlockDescription& described : stm32f1::f103_blocks()) {
        const pugi::xml_node block = block_named(described.name);
        if (!block || described.name == "FSMC") continue;
        ++checked;
        EXPECT_EQ(described.base, svd_number(block, "baseAddress")) << described.name;
        // The file has the power block raise PVD, which EXTI does for it.
        if (described.irqs.empty() || described.name == "RTC" || described.name == "EXTI") continue;
        for (const pugi::xml_node interrupt : block.children("interrupt"))
            EXPECT_THAT(described.irqs, testing::Contains(svd_number(interrupt, "value")))
                << described.name;
    }
    EXPECT_GE(checked, 42);
}

TEST_F(Svd, EveryClockGateHasItsBit) {
    int checked = 0;
    for (const pugi::xpath_node found :
         block_named("RCC").select_nodes("registers/register/fields/field")) {
        const std::string field = found.node().child_value("name");
        const std::string holder =
            std::string{"RCC_"} + found.node().parent().parent().child_value("name");
        for (const stm32f1::BlockDescription& block : stm32f1::f103_blocks()) {
            const std::string name{block.name};
            if (!block.gate.bit ||
                field != (name.starts_with("GPIO") ? "IOP" + name.substr(4) : name) + "EN")
                continue;
            ++checked;
            EXPECT_EQ(std::pair(std::string{block.gate.name()}, *block.gate.bit),
                      std::pair(holder, svd_number(found.node(), "bitOffset")));
        }
    }
    EXPECT_EQ(checked, std::ranges::count_if(stm32f1::f103_blocks(), [](const auto& block) {
                  return block.gate.bit.has_value();
              }));
}

TEST_F(Svd, EveryRegisterIsThereWithItsResetValue) {
    // Where the file and RM0008 differ, or where silicon is undefined or follows the pins.
    const char* const otherwise =
        "CAN.(CAN_(MCR|MSR|TSR|BTR|FMR)|F[0-9]+R[12])|GPIO..IDR|TIM..ARR|UART..SR|SPI..I2SPR";
    const std::vector<SvdRegister> all = registers();
    EXPECT_GT(all.size(), 500U);
    for (const SvdRegister& each : all) {
        start_for(each);
        const std::optional<std::uint32_t> value = chip->bus.peek(each.address, 4);
        ASSERT_TRUE(value) << each.name;
        if (!svd_name_fits(each.name, otherwise)) {
            EXPECT_EQ(*value, each.at_reset) << each.name;
        }
    }
}

TEST_F(Svd, EveryRegisterHoldsJustItsWritableBits) {
    // Flags that a write clears, and bits that start something and fall by themselves.
    const char* const acting =
        ".*[._](SR|SR1|TSR|MSR|RF.R|DMAR|LCKR)|EXTI.PR|(CRC|SPI.|US?ART.).DR|PWR.CR|"
        "RCC.(CSR|BDCR)|RTC.CRL|FLASH.CR|CAN.CAN_MCR|ADC..CR2|TIM[18].BDTR";
    // The file leaves out what UART4 and UART5 cannot use, and the model has that too.
    const char* const wider = "UART..CR[23]|CAN.CAN_FMR";
    int checked = 0;
    for (const SvdRegister& each : registers()) {
        if (each.writable == 0 || svd_name_fits(each.name, acting)) continue;
        start_for(each);
        for (const auto& [address, key] : {std::pair{0x40007000U, 0x100U},
                                           {0x40002804U, 0x10U},
                                           {0x40003000U, 0x5555U},
                                           {0x40006400U, 1U}})
            store(address, key);
        pass(20us);
        store(each.address, ~0U);
        const std::uint32_t read_only =
            svd_name_fits(each.name, wider) ? ~each.writable : each.readable & ~each.writable;
        EXPECT_EQ(load(each.address) & ~read_only, each.writable) << each.name;
        ++checked;
    }
    EXPECT_GE(checked, 400);
}

}  // namespace
}  // namespace liftbench::emulator
