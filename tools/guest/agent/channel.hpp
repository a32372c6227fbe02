#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "posix.hpp"

namespace liftbench::guest {

/// The kinds of message. The numbers must match those in liftbench_vm/channel.py.
// NOLINTNEXTLINE(performance-enum-size): it takes four bytes in a message's header
enum class Kind : std::uint32_t {
    // To the host.
    ready = 0,       ///< The guest has booted.
    want_input = 1,  ///< Asks for one `input`.
    standard_output = 2,
    standard_error = 3,
    exit = 4,  ///< One byte, the exit code. All output and files have been written.
    // From the host.
    job = 5,            ///< See Job.
    input = 6,          ///< Bytes of standard input, or none at its end.
    no_input_yet = 7,   ///< The `input` that was asked for will take a while.
    signal = 8,         ///< One byte, the signal's number.
    resize = 9,         ///< A `winsize`.
    close_output = 10,  ///< One byte, 1 or 2: nobody reads that stream any more.
};

struct Message {
    Kind kind;
    std::string payload;
};

/// Messages to and from the host over a virtio serial port. Calls throw if the host has gone.
class Channel {
public:
    explicit Channel(Descriptor port);

    /// Queues a message for `transfer`.
    void send(Kind kind, std::string_view payload = {});
    /// Returns the next message that `transfer` has read in full.
    std::optional<Message> receive();
    /// Moves what bytes it can, both ways, without blocking.
    void transfer();
    /// Blocks until `transfer` has something to do, and does it.
    void wait_and_transfer();

    bool is_sending() const { return !outgoing_.empty(); }
    int descriptor() const { return port_.get(); }
    short poll_events() const;

private:
    Descriptor port_;
    std::string incoming_;
    std::string outgoing_;
    bool connected_ = false;
};

}  // namespace liftbench::guest
