#pragma once

#include <filesystem>
#include <string>

#include <sys/types.h>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Where a client can connect: a TCP port of 127.0.0.1, or a Unix socket that only its user may
/// open. The socket is removed with this object.
class Listener {
public:
    /// Takes `PORT`, `127.0.0.1:PORT` or a path at which nothing exists. Throws InputError.
    explicit Listener(const std::string& address);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

    /// The path, or `127.0.0.1:PORT` with the port that 0 has picked.
    const std::string& address() const { return address_; }

    /// The secret that a client must give to be let in. Empty for a Unix socket.
    const std::string& token() const { return token_; }

    /// A socket that never blocks, or none if no client came in that time.
    Descriptor accept(Duration patience) const;

private:
    void bind_port(std::string_view digits);
    void bind_path(const std::filesystem::path& path);
    [[noreturn]] void refuse(int error) const;

    std::string address_;
    std::string token_;
    Descriptor socket_;
    /// The folder of a Unix socket; `name_` and `inode_` identify the socket in it.
    Descriptor folder_;
    std::string name_;
    ino_t inode_ = 0;
};

}  // namespace liftbench::bench
