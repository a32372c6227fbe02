#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Messages on a stream socket, each after its length as a varint. No call takes longer than its
/// `patience`. Nothing is received from a peer that does not read, so both buffers are bounded.
class Connection {
public:
    static constexpr std::size_t most_bytes = std::size_t{16} << 10;

    struct Message {
        std::uint64_t size = 0;
        std::string bytes;  ///< empty if `size` is over `most_bytes`: such a message is skipped
    };

    explicit Connection(Descriptor socket) : socket_{std::move(socket)} {}

    /// The next message, if it is complete and all output has been sent.
    std::optional<Message> receive(Duration patience);

    /// Sends a message. What the socket cannot take at once is sent by `receive` or `flush`.
    void send(const std::string& bytes);

    /// Whether nothing is left to send, or nobody to send it to.
    bool flush(Duration patience);

    /// Whether the peer has closed its end, or has sent an invalid length.
    bool closed();

private:
    std::optional<Message> next_buffered();
    bool ready(short events, Duration patience) const;

    Descriptor socket_;
    std::string in_;
    std::string out_;
    std::uint64_t to_skip_ = 0;
    bool closed_ = false;
};

}  // namespace liftbench::bench
