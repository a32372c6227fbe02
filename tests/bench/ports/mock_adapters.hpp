#pragma once

// Mocks of three adapters, after the source of their firmware and of Linux's gs_usb. Each has a bus
// with one board on it, and moves on by a millisecond in each call of `step`.

#include <deque>
#include <string>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <linux/can/netlink.h>
#include <pty.h>
#include <sys/eventfd.h>

#include <liftbench/bench/ports/kernel_adapter.hpp>
#include <liftbench/can_db/core/slcan.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench::mock {

/// A CAN controller with a transmit queue, and the board at the other end of its cable.
struct Controller {
    static constexpr int heartbeat_ms = 10;
    static constexpr Frame heartbeat{FrameId::standard(0x700), 1};

    ControllerState state() const {
        if (transmit_errors >= 256) return ControllerState::bus_off;
        if (transmit_errors >= 128) return ControllerState::passive;
        return transmit_errors >= 96 ? ControllerState::warning : ControllerState::active;
    }

    /// Sends what the bus has time for in a millisecond. Returns whether the board's heartbeat
    /// came.
    bool run_bus() {
        ++age_ms;
        if (state() == ControllerState::bus_off) return false;
        if (!queue.empty() && !(board_on && board_acknowledges)) {
            transmit_errors = std::max(transmit_errors, 128);
        } else {
            for (int i = 0; i < frames_per_ms && !queue.empty(); ++i, queue.pop_front()) {
                carried.push_back(queue.front());
                transmit_errors = std::max(transmit_errors - 1, 0);
            }
        }
        return board_on && age_ms % heartbeat_ms == 0;
    }

    bool board_on = true;
    bool board_acknowledges = true;
    int frames_per_ms = 2;
    int transmit_errors = 0;
    int age_ms = 0;
    std::deque<Frame> queue;
    std::vector<Frame> carried;  ///< what the board got
};

/// An adapter on a pty.
class SerialAdapter : public Controller {
public:
    SerialAdapter() {
        std::array<int, 2> ends{};
        EXPECT_EQ(openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr), 0);
        near_ = Descriptor{ends[0]};
        far_ = Descriptor{ends[1]};
        path = ttyname(far_.get());
        fcntl(near_.get(), F_SETFL, O_NONBLOCK);
    }
    virtual ~SerialAdapter() = default;

    void step() {
        for (char byte = 0; read(near_.get(), &byte, 1) == 1;) {
            if (byte == '\r') {
                obey(std::exchange(line_, {}));
            } else {
                line_ += byte;
            }
        }
        if (!open) return;
        if (run_bus()) say(SlcanText{heartbeat}.view());
        after_step();
    }

    void unplug() { near_ = {}; }

    std::string path;
    bool open = false;

protected:
    virtual void obey(const std::string& line) = 0;
    virtual void after_step() {}

    void say(std::string_view text) const {
        EXPECT_EQ(write(near_.get(), text.data(), text.size()), std::ssize(text));
    }

private:
    Descriptor near_;
    Descriptor far_;
    std::string line_;
};

/// It answers every line, has three transmit buffers, and leaves bus-off by itself.
class Usbtin final : public SerialAdapter {
public:
    bool overran = false;
    int bells = 0;

private:
    void obey(const std::string& line) override {
        if (const std::optional<Frame> frame = parse_slcan(line)) {
            if (!open || queue.size() == 3) {
                ++bells;
                return say("\a");
            }
            queue.push_back(*frame);
            return say(frame->id.is_extended() ? "Z\r" : "z\r");
        }
        if (line == "F") return say_flags();
        if (line == "f0" || line == "f1") {
            reports_ = line == "f1";
        } else if (line == "f2") {
            overran = false;
        } else if (line == (open ? "C" : "O")) {
            open = !open;
        } else if (open || !line.starts_with('S')) {
            return say("\a");
        }
        say("\r");
    }

    void after_step() override {
        if (reports_ && flags() != std::exchange(reported_, flags())) say_flags();
        if (state() == ControllerState::bus_off && ++off_ms_ % 6 == 0) transmit_errors = 0;
    }

    unsigned flags() const {
        constexpr std::array by_state{0x00U, 0x04U, 0x24U, 0xA4U};
        return by_state.at(static_cast<std::size_t>(state())) | (overran ? 0x08U : 0U);
    }

    void say_flags() const { say(fmt::format("F{:02X}\r", flags())); }

    bool reports_ = false;
    unsigned reported_ = 0;
    int off_ms_ = 0;
};

/// CANable 2.0. It answers nothing, drops what its queue has no room for, and stays bus-off until
/// its channel is opened again.
class Canable final : public SerialAdapter {
public:
    int dropped = 0;

private:
    void obey(const std::string& line) override {
        if (const std::optional<Frame> frame = parse_slcan(line)) {
            if (queue.size() < 66) return queue.push_back(*frame);
            ++dropped;
        } else if (line == (open ? "C" : "O")) {
            open = !open;
            transmit_errors = 0;
        }
    }
};

/// candleLight under gs_usb. A write fails while the queues are full, each change of state is an
/// error frame, and the firmware leaves bus-off after 100 ms.
class CandleLight : public Controller {
public:
    void step() {
        if (!settings.up) return;
        if (run_bus()) input_.push_back({BusFrame::from(heartbeat)});
        if (state() != reported_) report_state();
        if (state() != ControllerState::bus_off || !recovers || ++off_ms_ % 100 != 0) return;
        reset();
        report(CAN_ERR_RESTARTED, 0);
    }

    std::unique_ptr<CanDriver> driver(std::string_view name = "gs_usb") {
        return std::make_unique<Driver>(*this, name);
    }

    std::unique_ptr<Adapter> adapter() {
        return std::make_unique<KernelAdapter>(driver(), std::make_unique<Socket>(*this));
    }

    CanDriver::Settings settings{.up = true, .bitrate = 250'000};
    bool is_root = true;
    bool recovers = true;
    bool steps_when_read = false;  ///< for a caller that blocks
    int stops = 0;
    int rates_set = 0;

private:
    /// Three mailboxes, the driver's ten transfers, and the interface's queue of ten.
    static constexpr std::size_t room = 23;

    struct Socket final : FrameDevice {
        explicit Socket(CandleLight& owner) : light{owner} {}

        std::optional<Received> read() override {
            if (light.steps_when_read) light.step();
            if (light.input_.empty()) return std::nullopt;
            const Received received = light.input_.front();
            light.input_.pop_front();
            return received;
        }
        WriteResult write(const BusFrame& frame) override {
            if (light.queue.size() == room) return WriteResult::queue_full;
            light.queue.push_back(frame.classic());
            return WriteResult::written;
        }
        std::uint32_t overflows() const override { return 0; }
        bool gone() const override { return false; }
        int descriptor() const override { return always_ready.get(); }

        CandleLight& light;
        Descriptor always_ready{eventfd(1, EFD_CLOEXEC)};
    };

    struct Driver final : CanDriver {
        Driver(CandleLight& owner, std::string_view name) : CanDriver{"can0", name}, light{owner} {}

        Settings settings() const override { return light.settings; }
        FdMode fd_mode() const override { return {}; }
        AdapterStatus status() const override { return {light.state(), light.transmit_errors}; }
        std::uint64_t overruns() const override { return 0; }

        void set_up(bool up) override {
            if (!light.is_root) return;
            light.settings.up = up;
            light.stops += up ? 0 : 1;
            light.reset();
        }
        void set_rates(BitRates rates) override {
            if (!may_change()) return;
            light.settings.bitrate = rates.nominal;
            ++light.rates_set;
        }
        void set_restart_ms(std::uint32_t delay) override {
            if (may_change()) light.settings.restart_ms = delay;
        }
        void clear_modes(std::uint32_t modes) override {
            if (may_change()) light.settings.modes &= ~modes;
        }
        bool may_change() const { return light.is_root && !light.settings.up; }

        CandleLight& light;
    };

    void reset() {
        transmit_errors = 0;
        reported_ = ControllerState::active;
        queue.clear();
    }

    // While a count is above zero, the firmware calls any change a bus error, even a recovery.
    void report_state() {
        reported_ = state();
        if (reported_ == ControllerState::bus_off) return report(CAN_ERR_BUSOFF, 0);
        constexpr std::array<std::uint8_t, 3> problems{CAN_ERR_CRTL_ACTIVE, CAN_ERR_CRTL_TX_WARNING,
                                                       CAN_ERR_CRTL_TX_PASSIVE};
        report(CAN_ERR_CRTL | CAN_ERR_CNT | CAN_ERR_PROT | CAN_ERR_BUSERROR,
               problems.at(static_cast<std::size_t>(reported_)));
    }

    void report(canid_t classes, std::uint8_t problem) {
        input_.push_back({BusFrame::from({FrameId::from_raw(classes), 8, {0, problem}}), true});
    }

    std::deque<FrameDevice::Received> input_;
    ControllerState reported_ = ControllerState::active;
    int off_ms_ = 0;
};

}  // namespace liftbench::bench::mock
