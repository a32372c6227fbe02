#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::firmware {

/// One bus of a Linux program: its socket, and the frames that wait for room in it. Those keep the
/// rules of `SendQueue`, which holds only classic frames.
class BusSocket {
public:
    /// Throws UserError.
    BusSocket(const std::string& interface, bool carries_fd);

    CanSocket& socket() { return socket_; }
    bool has_waiting() const { return !waiting_.empty(); }

    /// False if the queue is full, or the bus cannot carry the frame.
    bool queue(const BusFrame& frame, Trigger trigger);

    /// Writes the most urgent frame, and returns it. Nothing if none can be written now.
    std::optional<BusFrame> write_next();

private:
    struct Waiting {
        BusFrame frame;
        Trigger trigger;
    };

    CanSocket socket_;
    bool carries_fd_;
    std::multimap<std::uint32_t, Waiting> waiting_;  // by arbitration key
};

}  // namespace liftbench::firmware
