#include <csignal>
#include <deque>
#include <utility>

#include <fmt/format.h>
#include <poll.h>

#include <liftbench/bench/images/shipped_images.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "emulator/rom_loader.hpp"
#include "emulator/stand_alone/host_files.hpp"
#include "emulator/stand_alone/pin_link.hpp"
#include "emulator/stand_alone/socket_bus.hpp"

namespace liftbench::emulator {
namespace {

volatile std::sig_atomic_t last_signal = 0;

BoardSettings board_settings(const StandAloneSettings& settings) {
    const board::Model model = settings.identity.model;
    BoardSettings made{settings.identity,
                       {settings.symbols.value_or(
                            settings.image.value_or(bench::shipped_image("reference", model))),
                        bench::shipped_image("bootloader", model)}};
    made.buses.assign(std::max<std::size_t>(settings.interfaces.size(), 1),
                      {{settings.identity.bitrate, settings.data_bitrate}});
    return made;
}

class StandAloneBoard {
public:
    explicit StandAloneBoard(const StandAloneSettings& settings)
        : flash_{map_flash(settings)},
          board_{flash_, board_settings(settings)},
          is_protected_{settings.is_protected} {
        board_.boot0 = settings.boot0;
        for (const std::string& name : settings.interfaces)
            buses_.emplace_back(board_, buses_.size(), name);
        if (buses_.empty()) buses_.emplace_back(board_, 0, std::nullopt);
        if (settings.serial) pty_ = std::make_unique<Pty>(*settings.serial);
        if (settings.pins)
            pins_ = std::make_unique<PinLink>(board_, *settings.pins, settings.wires, epoch_);
    }

    void run() {
        start(ResetCause::power);
        say("ready");
        for (int signal = 0; signal != SIGINT && signal != SIGTERM;
             signal = std::exchange(last_signal, 0)) {
            if (signal == SIGUSR1 || signal == SIGUSR2) stop();
            if (signal == SIGUSR2) start(ResetCause::power);
            const Time now = clock();
            take_input(now);
            run_until(std::max(board_.now(), std::min(now, pins_ ? pins_->horizon() : never)));
            if (pins_) pins_->tell_time();
            if (clock() - board_.now() > 500ms && !std::exchange(lag_told_, true))
                say("this board has fallen half a second behind real time, and answers late");
            if (pty_) pty_->write(std::exchange(board_.serial().from_board, {}));
            for (const std::string& line : board_.take_lines()) say(printable(line));
            for (const std::string& note : board_.take_notes()) say(note);
            const std::optional<std::string>& failure = board_.failure();
            if (failure && !std::exchange(failure_told_, true)) say(*failure);
            const bool awaits_other = pins_ && pins_->horizon() <= board_.now();
            wait(awaits_other ? clock() + 100ms
                              : std::min({board_.next_wake(), next_from_outside(), now + 100ms,
                                          pins_ ? pins_->next_telling() : never}));
        }
    }

private:
    static void say(const std::string& text) {
        fmt::print("{}\n", text);
        std::fflush(stdout);
    }

    Time clock() const { return std::chrono::steady_clock::now() - epoch_; }

    Time next_from_outside() const {
        Time next = pins_ ? pins_->next_event() : never;
        for (const SocketBus& bus : buses_) next = std::min(next, bus.next_event());
        return next;
    }

    void start(ResetCause cause) {
        failure_told_ = false;
        board_.start(cause);
    }

    void stop() {
        rom_.reset();
        board_.power_off();
    }

    void take_input(Time now) {
        for (SocketBus& bus : buses_) bus.take_input(now);
        if (pins_) pins_->take_input();
        const std::string bytes = pty_ ? pty_->read() : "";
        if (!board_.in_rom()) return board_.serial().send(bytes, now);
        if (!rom_)
            rom_ = std::make_unique<RomLoader>(flash_, board_.settings().family(), is_protected_);
        for (const char byte : bytes) pty_->write(rom_->feed(static_cast<std::uint8_t>(byte)));
        if (!rom_->left()) return;
        rom_.reset();
        failure_told_ = false;
        board_.leave_rom();
    }

    void run_until(Time now) {
        do {
            board_.run_until(
                std::clamp(next_from_outside(), board_.now(), std::min(now, board_.now() + 1ms)));
            for (SocketBus& bus : buses_) bus.advance();
            if (pins_) follow_pins();
        } while (board_.now() < now);
    }

    void follow_pins() {
        const bool was_cut = pins_->cuts_power();
        const bool was_held = was_cut || pins_->holds_reset();
        pins_->advance();
        const bool is_held = pins_->cuts_power() || pins_->holds_reset();
        if (is_held && !was_held) stop();
        if (was_held && !is_held) start(was_cut ? ResetCause::power : ResetCause::pin);
    }

    void wait(Time until) const {
        const timespec timeout{0, std::max<Duration>(until - clock(), 50us).count()};
        std::vector<pollfd> inputs{{pty_ ? pty_->descriptor() : -1, POLLIN},
                                   {pins_ ? pins_->descriptor() : -1, POLLIN}};
        for (const SocketBus& bus : buses_) inputs.push_back({bus.descriptor(), POLLIN});
        ppoll(inputs.data(), inputs.size(), &timeout, nullptr);
    }

    std::chrono::steady_clock::time_point epoch_ = std::chrono::steady_clock::now();
    std::span<std::uint8_t> flash_;
    Board board_;
    bool is_protected_;
    std::unique_ptr<RomLoader> rom_;
    std::deque<SocketBus> buses_;
    std::unique_ptr<Pty> pty_;
    std::unique_ptr<PinLink> pins_;
    bool failure_told_ = false;
    bool lag_told_ = false;
};

}  // namespace

void stand_alone(const StandAloneSettings& settings) {
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
        std::signal(signal, [](int number) { last_signal = number; });
    std::make_unique<StandAloneBoard>(settings)->run();
}

}  // namespace liftbench::emulator
