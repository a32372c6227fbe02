#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>

#include <liftbench/bench/ports/pacer.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::bench {

/// One SocketCAN interface as the simulator sees it. Frames come in at the time at which the kernel
/// got them, never out of order. Frames go out once and in order, or expire and are counted;
/// nothing blocks.
class Link {
public:
    using OnFrame = std::function<void(const Frame&)>;

    /// A frame that cannot be written for this long is too stale to send.
    static constexpr Duration expiry = 100ms;

    Link(std::string name, CanSocket socket, sim::Simulator& simulator, Pacer& pacer,
         OnFrame on_frame);

    const std::string& name() const { return name_; }
    void write(const Frame& frame);

    /// Frames that expired, met a link that was down, or overflowed on the way in.
    std::uint64_t lost() const { return lost_ + socket_.overflows(); }
    std::uint64_t error_frames() const { return error_frames_; }
    const std::string& last_error() const { return last_error_; }

private:
    struct Stamped {
        Time time;
        Frame frame;
    };

    void drain();
    void post_input();
    void flush();

    std::string name_;
    CanSocket socket_;
    sim::Simulator& simulator_;
    Pacer& pacer_;
    OnFrame on_frame_;
    std::deque<Stamped> inbound_;
    std::deque<Stamped> outbound_;
    std::uint64_t lost_ = 0;
    std::uint64_t error_frames_ = 0;
    std::string last_error_;
    sim::Alarm input_;
    sim::Alarm retry_;
};

}  // namespace liftbench::bench
