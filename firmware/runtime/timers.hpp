#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::firmware {

class TimerListener {
public:
    virtual void on_timer(std::uint32_t data) = 0;

protected:
    ~TimerListener() = default;
};

/// Names one start of a timer. No two starts share a handle.
enum class TimerHandle : std::uint64_t {};

/// One-shot timers. Those due at the same time expire in the order in which they were started.
class Timers {
public:
    static constexpr std::size_t capacity = 16;

    explicit Timers(const Time& clock) : clock_{clock} {}

    /// Calls `listener.on_timer(data)` after `delay`. Nothing if the delay is negative or
    /// endless, or `capacity` timers are running.
    std::optional<TimerHandle> start(TimerListener& listener, Duration delay,
                                     std::uint32_t data = 0);

    /// False if the timer is unknown, has expired or was already cancelled.
    bool cancel(TimerHandle handle);

    /// Expires what is due. A timer started meanwhile waits for the next call.
    void run();
    Time deadline() const { return count_ == 0 ? never : running_[0].due; }

private:
    struct Timer {
        Time due;
        TimerHandle handle;
        TimerListener* listener;
        std::uint32_t data;
    };

    void remove(std::size_t position);

    const Time& clock_;
    std::array<Timer, capacity> running_{};  // earliest first
    std::size_t count_ = 0;
    std::uint64_t started_ = 0;
};

}  // namespace liftbench::firmware
