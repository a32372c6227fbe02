#include <algorithm>
#include <list>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

#include <liftbench/bench/ports/pacer.hpp>

namespace liftbench::bench {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;

struct Pacer::Loop {
    /// Watches a descriptor that somebody else owns.
    class Watch {
    public:
        Watch(asio::io_context& io, int descriptor, std::function<void()> drain)
            : stream_{io, descriptor}, drain_{std::move(drain)} {
            wait();
        }
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch() { stream_.release(); }

    private:
        void wait() {
            stream_.async_wait(asio::posix::descriptor_base::wait_read,
                               [this](boost::system::error_code error) {
                                   if (error == asio::error::operation_aborted) return;
                                   drain_();
                                   wait();
                               });
        }

        asio::posix::stream_descriptor stream_;
        std::function<void()> drain_;
    };

    void sleep_until(Clock::time_point deadline) {
        if (timer.expiry() != deadline || !timer_set) {
            timer.expires_at(deadline);
            timer_set = true;
            timer.async_wait([this](boost::system::error_code error) {
                if (!error) timer_set = false;
            });
        }
        io.restart();
        io.run_one();
    }

    /// Bounded, so that a flood on one port cannot keep the simulator from running.
    void drain() {
        io.restart();
        for (std::size_t turn = 0; turn < 2 * watches.size() + 2 && io.poll_one() > 0;) ++turn;
    }

    asio::io_context io{1};
    asio::steady_timer timer{io};
    bool timer_set = false;
    std::list<Watch> watches;
};

Pacer::Pacer(sim::Simulator& simulator)
    : simulator_{simulator},
      epoch_{Clock::now() - simulator.now()},
      loop_{std::make_unique<Loop>()} {}

Pacer::~Pacer() = default;

void Pacer::watch(int descriptor, std::function<void()> drain) {
    loop_->watches.emplace_back(loop_->io, descriptor, std::move(drain));
}

Time Pacer::now() const { return Clock::now() - epoch_; }

Time Pacer::from_stamp(std::chrono::system_clock::time_point stamp) const {
    const Duration age = std::chrono::system_clock::now() - stamp;
    return now() - std::max(age, Duration{0});
}

void Pacer::run(const OnInstant& on_instant) {
    epoch_ = Clock::now() - simulator_.now();
    while (!simulator_.stopped()) {
        // Whatever arrived before this moment is drained before the simulator passes it.
        const Time woke = now();
        loop_->drain();
        for (Time due = simulator_.next_due(); due <= woke && !simulator_.stopped();
             due = simulator_.next_due()) {
            on_instant(due, now() - due);
            simulator_.run_until(due);
        }
        if (simulator_.stopped()) return;
        loop_->sleep_until(epoch_ + std::min<Time>(simulator_.next_due(), woke + 1s));
    }
}

}  // namespace liftbench::bench
