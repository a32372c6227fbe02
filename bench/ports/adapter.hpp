#pragma once

// The physical port: a CAN adapter under SocketCAN, or one that speaks SLCAN on a serial port.

#include <memory>
#include <optional>
#include <string>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/error_frame.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>
#include <liftbench/can_db/host/frame_device.hpp>

namespace liftbench::bench {

inline constexpr std::string_view nobody_acknowledges =
    "nobody acknowledges: check power, wiring, termination and bit rate";

/// Which troubles an adapter lets the bench know of. Its silence about any other proves nothing.
struct AdapterReports {
    bool full_queue = true;  ///< it refuses a frame that it has no room for, and does not drop it
    bool overruns = true;
    bool bus_errors = true;

    /// The rest in words, such as "does not report bus errors". Nothing if it reports all.
    std::optional<std::string> gaps() const;
};

struct AdapterStatus {
    ControllerState state = ControllerState::active;
    int transmit_errors = 0;  ///< 0 if the adapter does not give its counts
    int receive_errors = 0;

    /// The state in words, such as "is error-passive". Nothing if it is error-active.
    std::optional<std::string> trouble() const;
};

/// A way to a real bus. Changes of its state are read as error frames.
class Adapter : public FrameDevice {
public:
    virtual AdapterReports reports() const = 0;
    virtual AdapterStatus status() const = 0;

    /// Frames from the bus that the adapter had no room for. Only a rise means anything.
    virtual std::uint64_t overruns() const = 0;

    /// By this long after bus-off it is back without the bench's help. Zero if it needs that help.
    virtual Duration recovery_time() const = 0;

    /// Takes the adapter off the bus and on again. Returns whether that could be done.
    virtual bool restart() = 0;

    /// Lets the adapter do what is due by the clock. Call it every 20 ms or so.
    virtual void supervise(Time /*now*/) {}

    /// Whether a frame that was written may yet come back as refused.
    virtual bool awaits_answer() const { return false; }

    /// Finds out whether an adapter that reports no errors has left the bus: it hears nothing for
    /// `before`, and then a frame within `after` of a restart. This call blocks.
    virtual bool has_gone_deaf(Duration /*before*/, Duration /*after*/) { return false; }
};

/// Whether the port exists, and is neither vcan nor vxcan.
bool is_physical(const std::string& port);

/// A socket for a Link. It carries CAN FD frames, or else counts them. Throws UserError, also
/// if the interface has no room for the CAN FD frames.
std::unique_ptr<FrameDevice> open_link_socket(const std::string& interface, bool fd = false);

/// Opens a physical port, and starts it if it is down. An adapter that is up keeps its settings,
/// and is refused if they do not suit. Throws UserError.
std::unique_ptr<Adapter> open_adapter(const std::string& port, BitRates rates);

/// Describes the adapter's bit rates, and what it does after bus-off.
std::string describe_adapter(const std::string& port, BitRates rates);

}  // namespace liftbench::bench
