#pragma once

#include <string>
#include <vector>

namespace liftbench::bench {

struct IpOutcome {
    bool succeeded = false;
    std::string output;  ///< its lines, joined
};

/// Runs a command of iproute2, whose first word is `ip`. Throws UserError if that is missing.
IpOutcome run_ip(const std::vector<std::string>& command);

}  // namespace liftbench::bench
