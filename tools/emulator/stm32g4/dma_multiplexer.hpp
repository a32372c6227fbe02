#pragma once

#include <map>

#include "emulator/peripherals/dma.hpp"

namespace liftbench::emulator::stm32g4 {

/// DMAMUX, which gives each channel of the two DMA controllers one request. It neither synchronises
/// requests nor makes its own.
class DmaMultiplexer final : public Peripheral {
public:
    static constexpr unsigned channels_each = 8;

    DmaMultiplexer(Chip& chip, Dma& first, Dma& second)
        : Peripheral{chip, others}, controllers_{&first, &second} {
        for (std::uint32_t channel = 0; channel < 2 * channels_each; ++channel)
            add_register({4 * channel, 0x1FFF037F});
    }

    void add_source(std::uint32_t id, Peripheral& source, unsigned request) {
        sources_[id] = {&source, request};
    }

    bool write(std::uint32_t offset, std::uint32_t value) override {
        if (!keep(offset, value)) return false;
        if (offset / 4 < 2 * channels_each) connect(offset / 4);
        return !has_bit(reg(offset), synchronises_or_generates);
    }

    void reset() override {
        reset_registers();
        for (unsigned channel = 0; channel < 2 * channels_each; ++channel) connect(channel);
    }

private:
    static constexpr unsigned synchronises_or_generates = 16;
    static constexpr std::array<Register, 8> others{{{0x80},
                                                     {0x84},
                                                     {0x100, 0xFF011F},
                                                     {0x104, 0xFF011F},
                                                     {0x108, 0xFF011F},
                                                     {0x10C, 0xFF011F},
                                                     {0x140},
                                                     {0x144}}};

    void connect(unsigned channel) {
        Dma& controller = *controllers_.at(channel / channels_each);
        const unsigned its_own = channel % channels_each + 1;
        controller.disconnect(its_own);
        if (const auto found = sources_.find(reg(4 * channel) & 0x7F); found != sources_.end())
            controller.connect(its_own, *found->second.first, found->second.second);
    }

    std::array<Dma*, 2> controllers_;
    std::map<std::uint32_t, std::pair<Peripheral*, unsigned>> sources_;
};

}  // namespace liftbench::emulator::stm32g4
