#pragma once

#include <array>
#include <functional>
#include <utility>
#include <vector>

#include <liftbench/bench/images/pin_signals.hpp>

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

using bench::PinDrive;
using bench::PinState;

/// A square wave whose duty is neither 0 nor 1.
struct Wave {
    Time rises_at{0};
    double period_ns = 0;
    double duty = 0;

    bool high_at(Time time) const;
    Time edge_after(Time time) const;
    Wave inverted() const;
    bool operator==(const Wave&) const = default;
};

/// What a peripheral puts out: a wave, a voltage, or else a level.
struct PinOutput {
    bool high = false;
    std::optional<Wave> wave;
    std::optional<double> volts;  ///< of a DAC, which acts in analogue mode

    bool operator==(const PinOutput&) const = default;
};

/// What a GPIO port has made of a pin.
struct PinSetUp {
    enum class Mode : std::uint8_t { analogue, input, output, alternate };
    enum class Pull : std::uint8_t { none, up, down };

    Mode mode = Mode::input;
    Pull pull = Pull::none;
    bool open_drain = false;
    bool latch = false;    ///< its bit of ODR
    bool two_way = false;  ///< alternate mode serves a peripheral's inputs too

    bool operator==(const PinSetUp&) const = default;
};

/// The chip's pins, where its own drivers meet what is connected outside. A pin that nothing drives
/// or pulls reads high. Once the bench drives such a pin, it keeps its last level
/// instead, so that a missing pull-up or pull-down shows.
class Pins final : public Peripheral {
public:
    static constexpr double supply_volts = 3.3;

    class Listener {
    public:
        virtual void pin_changed(Pin pin, bool high) = 0;
        /// Whether the listener needs the edges of a wave that the chip itself puts on this pin.
        virtual bool senses(Pin /*pin*/) const { return false; }

    protected:
        ~Listener() = default;
    };

    struct Change {
        Pin pin;
        PinState state;
    };

    explicit Pins(Chip& chip);

    void add_listener(Listener& listener) { listeners_.push_back(&listener); }
    /// A listener is about to sense other pins.
    void senses_change();

    void set_up(Pin pin, PinSetUp how);
    /// Gives a peripheral's output for a pin, or takes it back. Only a voltage acts outside
    /// alternate mode.
    void put(Pin pin, const Peripheral& source, const std::optional<PinOutput>& output);

    void drive(Pin pin, const PinDrive& how);
    /// A brief low from outside, such as a frame makes on a CAN receiver's pin.
    void dip(Pin pin);

    /// From now on the pin's states are reported, beginning with the present one.
    void watch(Pin pin);
    std::vector<Change> take_changes() { return std::exchange(changes_, {}); }

    /// Called with what the chip itself does to a pin, whenever that changes.
    std::function<void(Pin, const PinDrive&)> on_own_drive;
    const PinDrive& own_drive(Pin pin) const { return lines_[pin.index()].own_drive; }

    bool high(Pin pin) const;
    std::uint32_t levels(char port) const;
    Time levels_same_until(char port) const;
    double volts(Pin pin) const;
    bool floats(Pin pin) const { return lines_[pin.index()].floating; }

    bool is_alternate_output(Pin pin) const { return has_mode(pin, PinSetUp::Mode::alternate); }
    /// An output's level can be read too, but it overrides whatever is connected.
    bool is_digital_input(Pin pin) const {
        return has_mode(pin, PinSetUp::Mode::input) ||
               (is_alternate_output(pin) && lines_[pin.index()].set_up.two_way);
    }

    Time next_event() const override;
    void advance() override;

private:
    struct Line {
        PinSetUp set_up;
        const Peripheral* source = nullptr;
        std::optional<PinOutput> alternate;
        PinDrive outside;
        std::optional<Wave> outside_wave;
        bool attached = false;
        bool watched = false;

        bool high = true;
        bool floating = true;
        double volts = 0;
        std::optional<Wave> wave;  ///< that which the pin follows, from inside or outside
        Time resolved_at{0};
        PinDrive own_drive;
        bench::EdgeMeter meter;
        std::optional<PinState> reported;
    };

    bool has_mode(Pin pin, PinSetUp::Mode mode) const {
        return pin.exists() && lines_[pin.index()].set_up.mode == mode;
    }
    static std::optional<PinOutput> own_output(const Line& line);
    static std::optional<double> outside_volts(const Line& line, Time now);
    bool follows_edges(unsigned index) const;
    void resolve(unsigned index);
    void tell_own_drive(unsigned index, const std::optional<PinOutput>& own);
    void report(unsigned index);
    void set_input(Pin pin, bool high);

    std::array<Line, Pin::count> lines_{};
    std::array<std::uint32_t, Pin::count / Pin::per_port> inputs_{};
    std::vector<unsigned> timed_;  // lines that have had a wave, or are watched
    std::vector<Listener*> listeners_;
    std::vector<Change> changes_;
};

}  // namespace liftbench::emulator
