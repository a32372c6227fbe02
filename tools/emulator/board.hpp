#pragma once

#include <filesystem>
#include <set>
#include <utility>

#include <liftbench/firmware/board/config_page.hpp>

#include "core.hpp"
#include "peripherals.hpp"

namespace liftbench::emulator {

/// A NUCLEO-F103RB or a Blue Pill, with a CAN transceiver and a serial line. It starts without
/// power. Its time only ever goes on, also through resets.
class Board final : private Core::Surroundings {
public:
    /// `outside` gives the model, and the rates of the bus and of the serial line's far end.
    /// Messages name the function at fault if one of `symbol_files` has it.
    Board(std::span<std::uint8_t> flash, const board::Identity& outside,
          std::vector<std::filesystem::path> symbol_files = {});

    /// Starts the board, by power or by the reset pin.
    void start(ResetCause cause);
    void power_off();
    bool running() const { return running_; }

    /// Runs the board until `limit`. It may get a few cycles further.
    void run_until(Time limit);
    Time now() const override;

    /// The time until which nothing happens, unless there is input.
    Time next_wake();

    /// The CAN controller. It is valid only while the board is running, and until the board next
    /// runs.
    BxCan& can() { return parts_->can; }
    SerialLine& serial() { return lasting_.serial; }

    /// Takes the new notes. Each text comes once, and no more than 20 come in all.
    std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

    /// Whether the watchdog has reset the chip since this was last asked.
    bool take_watchdog_bite() { return std::exchange(watchdog_bit_, false); }
    /// Why the board has stopped by itself.
    const std::optional<std::string>& failure() const { return failure_; }
    /// Whether `failure` is the emulator's: the firmware used something that is not modelled.
    bool beyond_model() const { return beyond_model_; }
    /// Where the core is, as `0x08000123 in main`.
    std::string place() const { return name_of(core_.place()); }
    /// What the firmware is doing, as `it spins at 0x08000123 in main`.
    std::string activity() const;

    /// Told of each erase and write as it begins. If it returns true, the power fails then.
    std::function<bool(const FlashOperation&)> cuts_power;

private:
    void note(const std::string& text) override;
    void note_state(const std::string& text) override;
    void fail(const std::string& text) override;
    void not_modelled(const std::string& what) override;
    std::uint32_t load(std::uint32_t address, unsigned size) override;
    void store(std::uint32_t address, unsigned size, std::uint32_t value) override;
    void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) override;

    void reset(std::uint32_t flags);
    void catch_up();
    void run_core(Time until);
    void after_access();
    std::string name_of(std::uint32_t address) const;
    bool spinning() const;
    bool is_new(const std::string& text);
    Time stalled_until() const;
    std::int64_t cycles_until(Time time) const;

    KeptOverReset lasting_;
    std::vector<std::filesystem::path> symbol_files_;
    std::unique_ptr<Peripherals> parts_;
    Core core_;
    std::minstd_rand random_;
    bool running_ = false;
    bool cut_ = false;

    Time time_{0};  // while the core runs, the time at which that run began
    bool in_core_ = false;
    std::int64_t core_hz_ = 0;

    std::uint32_t busy_place_ = 0;  // where the core last ran for long without sleeping
    Time awake_since_{0};
    bool watchdog_bit_ = false;
    /// What the firmware was doing when the watchdog last reset the chip.
    std::optional<std::string> before_watchdog_;

    std::set<std::string> noted_;
    std::vector<std::string> notes_;
    std::optional<std::string> failure_;
    bool beyond_model_ = false;
};

}  // namespace liftbench::emulator
