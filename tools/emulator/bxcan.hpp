#pragma once

#include <vector>

#include "can_filters.hpp"
#include "clock_tree.hpp"
#include "pins.hpp"

namespace liftbench::emulator {

/// The CAN controller. The bus is outside: it asks what is on offer, and tells what became of it.
class BxCan final : public Peripheral {
public:
    struct Offer {
        std::uint32_t ticket = 0;  ///< identifies this request
        Frame frame;
        bool once = false;  ///< the frame is not to be retried

        bool operator==(const Offer&) const = default;
    };
    enum class Ending : std::uint8_t { sent, error, lost_arbitration };

    /// `tickets` counts on through resets.
    BxCan(Chip& chip, const ClockTree& clocks, const Pins& pins, std::uint32_t bus_bitrate,
          std::uint32_t& tickets)
        : chip_{chip}, clocks_{clocks}, pins_{pins}, bus_bitrate_{bus_bitrate}, tickets_{tickets} {}

    std::optional<std::uint32_t> read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset();

    Time next_event() const { return state_.mode_changes_at; }
    void advance();
    bool on_bus() const { return state_.mode == Mode::normal; }

    /// The interrupt lines, from bit 0: transmit, FIFO 0, FIFO 1, and errors.
    std::uint32_t interrupts() const;

    /// Carries out the aborts that were asked for, now that the bus has told of every start so
    /// far, and gives the pending frames in the order in which the controller would send them.
    void settle(std::vector<Offer>& offers);
    void send_started(std::uint32_t ticket);
    void send_ended(std::uint32_t ticket, Ending ending);
    void receive(const Frame& frame);
    void count_errors(std::uint32_t transmit, std::uint32_t receive);

private:
    enum class Mode : std::uint8_t { sleep, initialisation, normal };
    using Words = std::array<std::uint32_t, 4>;

    struct Mailbox {
        Words words{};
        std::uint32_t flags = 0;  ///< its eight bits of TSR
        std::uint32_t ticket = 0;
        bool on_wire = false;

        bool pending() const { return has_bit(words[0], 0); }
        Frame frame() const;
        void finish(std::uint32_t with_flags);
    };

    struct Fifo {
        std::array<Words, 3> frames{};
        std::uint32_t size = 0;
        std::uint32_t flags = 0;  ///< FULL and FOVR
    };

    struct State {
        std::uint32_t mcr = 0x00010002;
        std::uint32_t ier = 0;
        std::uint32_t btr = 0x01230000;
        std::uint32_t esr = 0;
        bool error_interrupt = false;
        bool stuck_off = false;  ///< bus-off, with nothing to recover it
        Mode mode = Mode::sleep;
        Time mode_changes_at = never;
        Time normal_since{0};
        std::array<Mailbox, 3> mailboxes{};
        std::array<Fifo, 2> fifos{};
    };

    Mode wanted_mode() const;
    void write_master(std::uint32_t value);
    void write_transmit_status(std::uint32_t value);
    void write_mailbox(std::uint32_t offset, std::uint32_t value);
    std::uint32_t transmit_status() const;
    double bitrate() const;
    bool on_bus(bool to_send);
    void store(const Frame& frame, CanFilters::Match match);

    Chip& chip_;
    const ClockTree& clocks_;
    const Pins& pins_;
    std::uint32_t bus_bitrate_;
    std::uint32_t& tickets_;
    CanFilters filters_{chip_};
    State state_;
};

}  // namespace liftbench::emulator
