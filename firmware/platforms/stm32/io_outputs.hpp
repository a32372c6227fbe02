#pragma once

#include <liftbench/firmware/board/io_protocol.hpp>

namespace liftbench::stm32 {

/// The pins that an I/O board drives or pulls.
class IoOutputs {
public:
    explicit IoOutputs(std::uint32_t clock_hz) : clock_hz_{clock_hz} {}

    /// Carries out a request of the kind `drive`. False if the pin cannot do that.
    bool drive(const board::io::Message& request) const;

private:
    bool give_wave(const board::io::Message& request) const;

    std::uint32_t clock_hz_;
};

}  // namespace liftbench::stm32
