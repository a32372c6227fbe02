#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pty.h>
#include <sys/mman.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/can_socket.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "board.hpp"
#include "new_flash.hpp"
#include "programs.hpp"
#include "rom_loader.hpp"

namespace liftbench::emulator {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t last_signal = 0;

[[noreturn]] void refuse_file(const fs::path& path, std::string_view cause) {
    throw InputError{{printable(path.string())}, std::string{cause}};
}

/// The file is the flash itself, so it is up to date however the emulator ends.
std::span<std::uint8_t> map_flash(const StandAloneSettings& settings) {
    const std::size_t size = bench::flash_size(settings.identity.model);
    if (!fs::exists(settings.flash)) {
        std::vector<std::uint8_t> bytes;
        if (!settings.boot0) bytes = bootloader_contents(settings.identity);
        bytes.resize(size, 0xFF);
        std::ofstream{settings.flash, std::ios::binary}.write(
            reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }
    const Descriptor file{open(settings.flash.c_str(), O_RDWR | O_CLOEXEC)};
    if (!file) refuse_file(settings.flash, std::strerror(errno));
    if (fs::file_size(settings.flash) != size)
        refuse_file(settings.flash,
                    fmt::format("this board's flash has {} bytes; name a new file", size));
    void* const bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (bytes == MAP_FAILED) refuse_file(settings.flash, std::strerror(errno));
    return {static_cast<std::uint8_t*>(bytes), size};
}

/// Keeps the far end open too, so that others can come and go.
class Pty {
public:
    explicit Pty(fs::path link) : link_{std::move(link)} {
        termios raw{};
        cfmakeraw(&raw);
        std::array<int, 2> ends{};
        if (openpty(ends.data(), &ends[1], nullptr, &raw, nullptr) != 0)
            refuse_file(link_, std::strerror(errno));
        near_ = Descriptor{ends[0]};
        far_ = Descriptor{ends[1]};
        fcntl(near_.get(), F_SETFL, O_NONBLOCK);
        if (fs::is_symlink(link_)) fs::remove(link_);
        if (symlink(ttyname(far_.get()), link_.c_str()) != 0)
            refuse_file(link_, std::strerror(errno));
    }
    Pty(const Pty&) = delete;
    Pty& operator=(const Pty&) = delete;
    ~Pty() { unlink(link_.c_str()); }

    std::string read() const {
        std::string bytes(512, '\0');
        bytes.resize(static_cast<std::size_t>(
            std::max<ssize_t>(::read(near_.get(), bytes.data(), bytes.size()), 0)));
        return bytes;
    }

    /// What nobody reads is lost, as on a wire.
    void write(const std::string& bytes) const {
        if (!bytes.empty() && ::write(near_.get(), bytes.data(), bytes.size()) < 0)
            tcflush(far_.get(), TCIFLUSH);
    }

    int descriptor() const { return near_.get(); }

private:
    fs::path link_;
    Descriptor near_;
    Descriptor far_;
};

class StandAloneBoard {
public:
    explicit StandAloneBoard(const StandAloneSettings& settings)
        : settings_{settings},
          flash_{map_flash(settings)},
          board_{flash_,
                 {settings.identity,
                  {settings.symbols.value_or(bench::shipped_image("reference")),
                   bench::shipped_image("bootloader")}}} {
        if (settings.interface) {
            bench::create_interface(*settings.interface);
            socket_ = std::make_unique<CanSocket>(*settings.interface);
        }
        if (settings.serial) pty_ = std::make_unique<Pty>(*settings.serial);
    }

    void run() {
        power_on();
        say("ready");
        for (int signal = 0; signal != SIGINT && signal != SIGTERM;
             signal = std::exchange(last_signal, 0)) {
            if (signal == SIGUSR1 || signal == SIGUSR2) power_off();
            if (signal == SIGUSR2) power_on();
            const Time now = clock();
            take_input(now);
            run_until(now);
            if (pty_) pty_->write(std::exchange(board_.serial().from_board, {}));
            for (const std::string& line : board_.take_lines()) say(printable(line));
            for (const std::string& note : board_.take_notes()) say(note);
            const std::optional<std::string>& failure = board_.failure();
            if (failure && !std::exchange(failure_told_, true)) say(*failure);
            wait(std::min({board_.next_wake(), next_on_bus(), now + 100ms}));
        }
    }

private:
    struct Arrival {
        Time time;
        Frame frame;
    };

    static void say(const std::string& text) {
        fmt::print("{}\n", text);
        std::fflush(stdout);
    }

    Time clock() const { return std::chrono::steady_clock::now() - epoch_; }
    Duration time_of(const Frame& frame) const {
        return bit_times(frame_bits(frame), settings_.identity.bitrate);
    }
    Time next_on_bus() const {
        return std::min(sent_at_, inbound_.empty() ? never : inbound_.front().time);
    }

    void power_on() {
        failure_told_ = false;
        if (settings_.boot0) {
            rom_ = std::make_unique<RomLoader>(flash_);
        } else {
            board_.start(ResetCause::power);
        }
    }

    void power_off() {
        rom_.reset();
        board_.power_off();
    }

    // vcan delivers a burst at once, which no real bus could.
    void take_input(Time now) {
        while (const auto received = socket_ ? socket_->read() : std::nullopt) {
            if (received->error_frame) continue;
            last_arrival_ = std::max(now, last_arrival_ + time_of(received->frame.classic()));
            inbound_.push_back({last_arrival_, received->frame.classic()});
        }
        const std::string bytes = pty_ ? pty_->read() : "";
        if (!rom_) return board_.serial().send(bytes, now);
        for (const char byte : bytes) pty_->write(rom_->feed(static_cast<std::uint8_t>(byte)));
        if (!rom_->left()) return;
        rom_.reset();
        board_.start(ResetCause::power);
    }

    void run_until(Time now) {
        do {
            board_.run_until(std::min({now, next_on_bus(), board_.now() + 1ms}));
            for (; !inbound_.empty() && inbound_.front().time <= board_.now();
                 inbound_.pop_front()) {
                if (board_.running()) board_.can().receive(inbound_.front().frame);
            }
            if (sent_at_ <= board_.now()) {
                sent_at_ = never;
                if (board_.running()) board_.can().send_ended(ticket_, ending_);
            }
            if (board_.running() && sent_at_ == never) send_next();
        } while (board_.now() < now);
    }

    void send_next() {
        board_.can().settle(offers_);
        if (offers_.empty()) return;
        const bool written = socket_ && socket_->write(BusFrame::from(offers_[0].frame)) ==
                                            CanSocket::WriteResult::written;
        ending_ = written ? CanController::Ending::sent : CanController::Ending::error;
        ticket_ = offers_[0].ticket;
        sent_at_ = board_.now() + time_of(offers_[0].frame);
        board_.can().send_started(ticket_);
    }

    void wait(Time until) const {
        const timespec timeout{0, std::max<Duration>(until - clock(), 50us).count()};
        std::array<pollfd, 2> inputs{{{socket_ ? socket_->descriptor() : -1, POLLIN},
                                      {pty_ ? pty_->descriptor() : -1, POLLIN}}};
        ppoll(inputs.data(), inputs.size(), &timeout, nullptr);
    }

    const StandAloneSettings& settings_;
    std::span<std::uint8_t> flash_;
    Board board_;
    std::unique_ptr<RomLoader> rom_;
    std::unique_ptr<CanSocket> socket_;
    std::unique_ptr<Pty> pty_;
    std::chrono::steady_clock::time_point epoch_ = std::chrono::steady_clock::now();
    bool failure_told_ = false;

    std::deque<Arrival> inbound_;
    Time last_arrival_{0};
    std::vector<CanController::Offer> offers_;
    std::uint32_t ticket_ = 0;
    CanController::Ending ending_ = CanController::Ending::sent;
    Time sent_at_ = never;
};

}  // namespace

void stand_alone(const StandAloneSettings& settings) {
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
        std::signal(signal, [](int number) { last_signal = number; });
    std::make_unique<StandAloneBoard>(settings)->run();
}

}  // namespace liftbench::emulator
