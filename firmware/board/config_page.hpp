#pragma once

// A board's configuration page. docs/board-image.md gives the format.

#include <optional>

#include <liftbench/firmware/board/identity.hpp>
#include <liftbench/firmware/board/memory_map.hpp>
#include <liftbench/firmware/runtime/arena.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>

namespace liftbench::board {

/// A page whose CRC is right.
class ConfigPage {
public:
    static std::optional<ConfigPage> open(Bytes page);

    /// The page in use: the spare one counts only while the other is being replaced.
    static std::optional<ConfigPage> choose(Bytes page, Bytes spare) {
        const std::optional<ConfigPage> first = open(page);
        return first ? first : open(spare);
    }

    /// Writes a lift's page. Returns the bytes used, or nothing if the page is too small.
    static Bytes write(std::span<std::uint8_t> page, const Identity& identity,
                       const firmware::Config& config);

    Bytes bytes() const { return bytes_; }
    std::uint32_t crc() const;
    Identity identity() const;

    /// Whether the board is on a bench without the lift, and so has no wires and no controllers.
    bool is_plantless() const;
    const char* bus_name() const;

    /// The configuration on the page, with its lists in the arena. Nothing if the arena is too
    /// small, or the version is unknown.
    std::optional<firmware::Config> config(firmware::Arena& arena) const;

private:
    explicit ConfigPage(Bytes bytes) : bytes_{bytes} {}

    Bytes bytes_;
};

}  // namespace liftbench::board
