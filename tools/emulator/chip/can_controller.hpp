#pragma once

#include <cstdint>
#include <vector>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::emulator {

/// A CAN controller as its bus sees it. The bus asks what is on offer, and tells what became of it.
class CanController {
public:
    struct Offer {
        std::uint32_t ticket = 0;  ///< identifies this request
        Frame frame;
        bool once = false;  ///< the frame is not to be retried

        bool operator==(const Offer&) const = default;
    };
    enum class Ending : std::uint8_t { sent, error, lost_arbitration };

    virtual bool on_bus() const = 0;

    /// Carries out the aborts that were asked for, now that the bus has told of every start so
    /// far, and gives the pending frames in the order in which the controller would send them.
    virtual void settle(std::vector<Offer>& offers) = 0;
    virtual void send_started(std::uint32_t ticket) = 0;
    virtual void send_ended(std::uint32_t ticket, Ending ending) = 0;
    virtual void receive(const Frame& frame) = 0;
    virtual void count_errors(std::uint32_t transmit, std::uint32_t receive) = 0;

protected:
    ~CanController() = default;
};

}  // namespace liftbench::emulator
