#pragma once

#include <vector>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// A DMA controller. It moves an item every five cycles, and takes no time from the core. Each
/// channel has an interrupt line.
class Dma final : public Peripheral {
public:
    Dma(Chip& chip, std::string name, unsigned channels);

    /// Joins one of a peripheral's requests to a channel, counted from 1.
    void connect(unsigned channel, Peripheral& source, unsigned request) {
        channels_.at(channel - 1).sources.push_back({&source, request});
    }

    void disconnect(unsigned channel) {
        channels_.at(channel - 1).sources.clear();
        changed();
    }

    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;

private:
    struct Source {
        Peripheral* peripheral;
        unsigned request;

        bool asks() const { return has_bit(peripheral->dma_requests(), request); }
    };

    /// The counts and addresses of a transfer under way.
    struct Channel {
        std::vector<Source> sources;
        std::uint32_t total = 0;
        std::uint32_t peripheral_address = 0;
        std::uint32_t memory_address = 0;
    };

    std::optional<unsigned> most_urgent() const;
    void rewind(unsigned index);
    void transfer(unsigned index);
    void set_flag(unsigned index, unsigned flag);

    std::string name_;
    std::vector<Channel> channels_;
    Ticks free_at_ = 0;
};

}  // namespace liftbench::emulator
