#pragma once

#include <liftbench/can_db/core/slcan.hpp>
#include <liftbench/firmware/board/config_page.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>

#include "can.hpp"
#include "diagnostics.hpp"

namespace liftbench::stm32 {

/// Runs firmware on the board, as the node that the configuration page describes.
class BoardHost final : private firmware::Host {
public:
    /// Starts the clocks, the watchdog and the serial port.
    BoardHost();

    /// The page's lists go into `arena`. If there is no good page or the firmware refuses it, the
    /// board says so on its serial port, reports FAULT, and can still be flashed.
    [[noreturn]] void run(firmware::Firmware& firmware, firmware::Arena& arena);

    const char* bus_name() const { return page_ ? page_->bus_name() : ""; }
    std::uint32_t bitrate() const { return identity_.bitrate; }

private:
    bool send(const Frame& frame, Trigger trigger) override;
    void write_wire(const Frame& value) override;
    void listen(FrameId id) override;
    void request_poll() override { deadline_ = Time{0}; }
    void log(std::string_view line) override;

    bool start(firmware::Firmware& firmware, firmware::Arena& arena);
    void take_inputs(Time time);
    void take_serial(Time time);
    bool is_for_platform(const Frame& frame) const;
    bool is_a_wire(FrameId id) const { return has_plant_ && is_wire(id); }
    Time report_fault(Time time);

    std::optional<board::ConfigPage> page_;
    board::Identity identity_;
    bool has_plant_;
    std::uint32_t image_crc_;
    ResetCause cause_;
    Clocks clocks_;
    firmware::Firmware* firmware_ = nullptr;  // set once the firmware has started
    Time deadline_{0};
    bool shares_diagnostics_ = false;  // the firmware listens to the platform's request ID

    board::FilterSet filters_;
    std::array<SendQueue::Entry, 128> storage_;
    Can can_{storage_};
    std::array<std::uint8_t, 7> request_{};
    Diagnostics diagnostics_;
    LineSplitter<32> lines_;
};

}  // namespace liftbench::stm32
