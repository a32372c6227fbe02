#include <cerrno>
#include <cstddef>
#include <fstream>
#include <system_error>
#include <vector>

#include <fmt/format.h>
#include <libsocketcan.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/os/ip_command.hpp>
#include <liftbench/can_db/host/can_socket.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

bool exists(const std::string& name) { return if_nametoindex(name.c_str()) != 0; }

Descriptor local_socket() {
    Descriptor result{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    if (!result) throw std::system_error{errno, std::generic_category(), "socket"};
    return result;
}

}  // namespace

bool is_up(const std::string& name) {
    ifreq request{};
    name.copy(request.ifr_name, IFNAMSIZ - 1);
    return ioctl(local_socket().get(), SIOCGIFFLAGS, &request) == 0 &&
           (request.ifr_flags & IFF_UP) != 0;
}

bool is_of_kind(const std::string& name, const std::string& kind) {
    return !run_ip({"ip", "-oneline", "link", "show", "dev", name, "type", kind}).output.empty();
}

bool create_interface(const std::string& name) {
    if (!CanSocket::supported()) throw NoCanInKernel{"this kernel has no CAN sockets (AF_CAN)"};
    if (exists(name)) return false;
    // A vcan interface under an adapter's name would hide that the adapter is missing.
    if (matches("can[0-9]*", name) || matches("slcan[0-9]*", name)) {
        throw UserError{fmt::format(
            "{}: no such interface; plug in the adapter, or name a virtual one such as vcan0",
            name)};
    }
    const IpOutcome outcome = run_ip({"ip", "link", "add", "dev", name, "type", "vcan"});
    if (outcome.output.find("Unknown device type") != std::string::npos) {
        throw NoCanInKernel{"this kernel has no vcan driver"};
    }
    if (!outcome.succeeded && !exists(name)) {
        throw UserError{
            fmt::format("cannot create {} ({}); run `sudo liftbench up` once, with the same "
                        "--bench and --port",
                        name, outcome.output)};
    }
    start_interface(name);
    return true;
}

void start_interface(const std::string& name) {
    if (is_up(name)) return;
    // libsocketcan's errno is not reliable, so the interface itself says whether it worked.
    can_do_start(name.c_str());
    if (!is_up(name)) {
        throw UserError{
            fmt::format("cannot start {}; that takes root, and an adapter needs its bit rate "
                        "set first",
                        name)};
    }
}

bool remove_interface(const std::string& name) {
    if (!exists(name) || !is_of_kind(name, "vcan")) return false;
    const IpOutcome outcome = run_ip({"ip", "link", "delete", "dev", name});
    if (!outcome.succeeded) {
        throw UserError{
            fmt::format("cannot remove {} ({}); run this with sudo", name, outcome.output)};
    }
    return true;
}

// A filter's line in these lists begins with its interface's name (net/can/proc.c).
std::size_t count_listeners(const std::string& name) {
    std::size_t count = 0;
    for (const char* list : {"all", "fil", "inv", "sff", "eff"}) {
        std::ifstream file{std::string{"/proc/net/can/rcvlist_"} + list};
        for (std::string line; std::getline(file, line);)
            count += trim(line).starts_with(name + " ") ? 1U : 0U;
    }
    return count;
}

// An abstract socket's name, like an interface's, belongs to the network namespace. It needs no
// permissions, and the kernel frees it however the bench ends.
std::optional<Descriptor> try_lock_interface(const std::string& name) {
    Descriptor lock = local_socket();
    sockaddr_un address{.sun_family = AF_UNIX};
    const std::size_t length =
        ("liftbench/" + name).copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
    if (bind(lock.get(), reinterpret_cast<sockaddr*>(&address), size) == 0) return lock;
    if (errno == EADDRINUSE) return std::nullopt;
    throw std::system_error{errno, std::generic_category(), "locking " + name};
}

}  // namespace liftbench::bench
