#pragma once

// The files through which a stand-alone board is reached. All that opens one throws UserError.

#include <span>

#include <liftbench/can_db/support/descriptor.hpp>

#include "emulator/programs.hpp"

namespace liftbench::emulator {

[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

/// The file is the flash itself, so it is up to date however the emulator ends.
std::span<std::uint8_t> map_flash(const StandAloneSettings& settings);

/// Keeps the far end open too, so that others can come and go.
class Pty {
public:
    explicit Pty(std::filesystem::path link);
    Pty(const Pty&) = delete;
    Pty& operator=(const Pty&) = delete;
    ~Pty();

    std::string read() const;
    /// What nobody reads is lost, as on a wire.
    void write(const std::string& bytes) const;

    int descriptor() const { return near_.get(); }

private:
    std::filesystem::path link_;
    Descriptor near_;
    Descriptor far_;
};

}  // namespace liftbench::emulator
