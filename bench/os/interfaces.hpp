#pragma once

#include <optional>
#include <string>

#include <liftbench/can_db/support/descriptor.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// This kernel has no CAN sockets, or no vcan driver.
class NoCanInKernel : public UserError {
public:
    using UserError::UserError;
};

/// Creates a vcan interface of this name and starts it, unless one exists. Returns whether it did.
/// Throws UserError.
bool create_interface(const std::string& name);

bool is_up(const std::string& name);

/// Whether the interface is of this kind, as `ip link` names kinds: `can`, `vcan`. The interface
/// must exist.
bool is_of_kind(const std::string& name, const std::string& kind);

/// Starts an interface, unless it is up. Throws UserError.
void start_interface(const std::string& name);

/// Removes the interface if it is a vcan one; an adapter is left alone. Returns whether it did.
/// Throws UserError.
bool remove_interface(const std::string& name);

/// Claims an interface for as long as the descriptor lives. Nothing if another run has it.
std::optional<Descriptor> try_lock_interface(const std::string& name);

/// How many filters of CAN sockets listen on this interface, by the kernel's own lists.
std::size_t count_listeners(const std::string& name);

}  // namespace liftbench::bench
