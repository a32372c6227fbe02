// The I/O board: it drives and reads its pins as the bench asks, and lets them float otherwise.

#include <liftbench/can_db/core/slcan.hpp>

#include "chip_flash.hpp"
#include "io_inputs.hpp"
#include "io_outputs.hpp"
#include "io_pins.hpp"
#include "serial.hpp"

namespace liftbench::stm32 {
namespace {

namespace io = board::io;

std::uint8_t reports_sent;
bool report_lost;

void report(const io::Message& message) {
    io::Message numbered = message;
    numbered.count = reports_sent++;
    if (!serial::write(SlcanText{numbered.frame()}.view())) report_lost = true;
}

/// Only a Blue Pill needs a configuration page, to say that it is one.
board::Identity own_identity() {
    board::Identity identity{.baud = io::baud, .model = board::Model::nucleo_g474re};
    if constexpr (chip::family == board::Family::stm32f103) {
        const std::optional<board::ConfigPage> page = ChipFlash{}.config();
        identity.model = page ? page->identity().model : board::Model::nucleo_f103rb;
    }
    return identity;
}

class IoBoard {
public:
    IoBoard() {
        start_cycle_count();
        chip::start_pins();
        serial::start(clocks_, identity_);
    }

    [[noreturn]] void run() {
        for (Time ticked{0};;) {
            inputs_.poll();
            if (const std::optional<char> byte = serial::read()) take(*byte);
            if (now() == ticked) continue;
            ticked = now();
            feed_watchdog();
            inputs_.tick();
            if (report_lost) let_go(io::Trouble::too_many_edges);
            if (!trouble_ && ticked - heard_at_ > io::longest_silence) let_go(io::Trouble::idle);
        }
    }

private:
    struct Use {
        bool touched = false;
        bool watched = false;
        io::Drive drive = io::Drive::released;
    };

    void take(char byte) {
        const std::optional<std::string_view> line = lines_.feed(byte);
        const std::optional<Frame> frame = line ? parse_slcan(*line) : std::nullopt;
        if (!frame) return;
        const io::Message request = io::Message::in(*frame);
        heard_at_ = now();
        if (request.kind == io::Kind::hello) return greet();
        if (!trouble_ && request.count != ++requests_taken_) let_go(io::Trouble::lost_request);
        if (!trouble_ && !carry_out(request)) let_go(io::Trouble::bad_request);
        if (trouble_)
            report({io::Kind::trouble, request.pin, static_cast<std::uint8_t>(*trouble_)});
    }

    // The line end finishes whatever a bench that began to listen late has half read.
    void greet() {
        let_go(io::Trouble::no_crystal);
        if (clocks_.accurate) trouble_.reset();
        requests_taken_ = reports_sent = 0;
        serial::write("\r");
        report({io::Kind::hello, 0, io::version, clocks_.core_hz,
                static_cast<std::uint32_t>(identity_.model)});
    }

    bool carry_out(const io::Message& request) {
        if (request.kind == io::Kind::ping) {
            report({io::Kind::ping, 0, 0, cycles(), request.b});
            return true;
        }
        if (request.pin >= io::pin_count) return false;
        Use& use = uses_[request.pin];
        if (request.kind == io::Kind::drive) {
            if (!outputs_.drive(request)) return false;
            report({io::Kind::drive, request.pin, request.detail, cycles()});
            use.drive = static_cast<io::Drive>(request.detail);
        } else if (request.kind != io::Kind::watch) {
            return false;
        } else if (use.drive == io::Drive::released) {
            chip::set_pin(request.pin, io::Drive::released);
        }
        use.touched = true;
        use.watched = use.watched || request.kind == io::Kind::watch;
        inputs_.stop(request.pin);
        if (use.watched && use.drive < io::Drive::low)
            inputs_.start(request.pin, request.kind == io::Kind::watch && request.detail != 0);
        return true;
    }

    void let_go(io::Trouble why) {
        for (std::uint8_t pin = 0; pin < io::pin_count; ++pin) {
            if (!std::exchange(uses_[pin], {}).touched) continue;
            inputs_.stop(pin);
            outputs_.drive({io::Kind::drive, pin, static_cast<std::uint8_t>(io::Drive::released)});
        }
        trouble_ = why;
        report_lost = false;
    }

    board::Identity identity_ = own_identity();
    Clocks clocks_ = start_system(identity_.model);
    IoInputs inputs_{clocks_.core_hz, report};
    IoOutputs outputs_{clocks_.core_hz};
    std::array<Use, io::pin_count> uses_{};
    LineSplitter<32> lines_;
    std::optional<io::Trouble> trouble_ = io::Trouble::idle;
    Time heard_at_{0};
    std::uint8_t requests_taken_ = 0;
};

IoBoard io_board;

}  // namespace

void run() { io_board.run(); }

}  // namespace liftbench::stm32
