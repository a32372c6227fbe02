#pragma once

#include <cstddef>
#include <filesystem>

#include <termios.h>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Tells the ROM's serial loader to start the program in flash, by the command Go of ST's AN3155.
/// While BOOT0 is high, every reset ends in that loader. The port may be a node's wires too, so
/// this reads nothing, and gives the port its settings back.
class RomStart {
public:
    explicit RomStart(const std::filesystem::path& port);
    RomStart(const RomStart&) = delete;
    RomStart& operator=(const RomStart&) = delete;
    ~RomStart();

    /// Sends the next part of the command. Leave the loader some milliseconds between calls. False
    /// once all has been sent and answered, or if the port is not there.
    bool go_on();

private:
    Descriptor port_;
    termios before_{};
    std::size_t parts_sent_ = 0;
};

}  // namespace liftbench::bench
