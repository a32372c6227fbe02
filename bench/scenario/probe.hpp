#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <liftbench/bench/scenario/bus_history.hpp>
#include <liftbench/bench/spec/condition.hpp>

namespace liftbench::bench {

class BusContract;

/// Reads the signals of some conditions in a run, and knows when they must be read again.
class Probe {
public:
    /// `on_change` is called when one of the signals may have changed.
    Probe(Rig& rig, const std::vector<const Condition*>& conditions,
          const std::function<void()>& on_change);

    /// Keeps the past of every signal, for conditions that are added later. Call this before
    /// `start`.
    void watch_all();
    void add(const Condition& condition);

    /// The scenario's clock starts.
    void start(const BusContract& contract);

    /// The signal's last value, even if that no longer counts as evidence.
    long double read(const Signal& signal) const;
    dbc::Raw raw_value(const MessageInfo& message, std::size_t signal) const;

    /// Why a signal is not known, if it is not.
    enum class Lack : std::uint8_t { none, first_frame, frame_after_restart, overdue, blurred };
    Lack lack(const Signal& signal) const;

    Truth judge(const Condition& condition);

    /// Notes which of the plant's signals have changed. Call this after each `on_change`, and at
    /// the time that it returns.
    Time follow_plant();

    /// When motion or time alone may next change the outcome.
    Time next_turn(const Condition& condition) const;

    /// Each signal's value, and when it last changed.
    std::vector<std::string> seen(const Condition& condition) const;
    std::vector<std::string> evidence(const std::vector<Signal>& signals) const {
        return history_.evidence(signals, origin_);
    }

private:
    static constexpr Duration blur_turn = 250us;

    struct Track {
        double value = 0;
        Time changed = never;
    };

    void watch_pin(const Signal& signal);
    std::vector<std::size_t> blurred_pins(const Condition& condition) const;
    bool flows(const Signal& signal) const;
    Time overdue_at(const Signal& signal) const;
    Time reaches(const Signal& signal, long double exact_level) const;
    std::string describe(const Signal& signal) const;
    std::string last_value(const Signal& signal) const;

    const sim::Simulator& simulator_;
    const MessageSet& messages_;
    Plant& plant_;
    Pins& pins_;
    std::span<const PinOwner> pin_owners_;
    std::span<const dbc::Signal> plant_signals_;
    std::vector<Signal> signals_;
    std::function<void()> on_change_;
    BusHistory history_;

    const BusContract* contract_ = nullptr;
    Time origin_{0};
    std::map<std::size_t, Track> tracks_;  // by index among the plant's signals
    std::set<std::size_t> pins_read_;      // by place
};

}  // namespace liftbench::bench
