#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::emulator {

/// The packets of gdb's remote protocol, over one TCP connection on loopback.
class GdbLink {
public:
    /// Listens on the port, or with 0 on a free one. Throws UserError if it cannot.
    explicit GdbLink(std::uint16_t port);

    std::uint16_t port() const { return port_; }

    /// Waits for gdb, the first time that it is called. False once gdb has gone.
    bool connect();
    void close() { connection_ = {}; }
    bool connected() const { return static_cast<bool>(connection_); }

    /// Waits for a packet. Gives nothing once gdb has gone.
    std::optional<std::string> receive();
    void send(std::string_view packet);

    /// Whether the user has pressed Ctrl-C in gdb. This does not wait.
    bool interrupted();

private:
    std::optional<char> next_byte();
    void send_bytes(std::string_view bytes);

    Descriptor listener_;
    Descriptor connection_;
    std::uint16_t port_ = 0;
};

}  // namespace liftbench::emulator
