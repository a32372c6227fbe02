#pragma once

#include <memory>

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/can_driver.hpp>

namespace liftbench::bench {

/// An adapter under SocketCAN: a socket for its frames, and its driver for the rest.
class KernelAdapter final : public Adapter {
public:
    KernelAdapter(std::unique_ptr<CanDriver> driver, std::unique_ptr<FrameDevice> socket)
        : driver_{std::move(driver)}, socket_{std::move(socket)} {}

    std::optional<Received> read() override { return socket_->read(); }
    WriteResult write(const BusFrame& frame) override { return socket_->write(frame); }
    std::size_t read_batch(std::span<Received, batch_size> frames) override {
        return socket_->read_batch(frames);
    }
    Written write_batch(std::span<const BusFrame> frames) override {
        return socket_->write_batch(frames);
    }
    std::uint32_t overflows() const override { return socket_->overflows(); }
    std::uint64_t fd_frames() const override { return socket_->fd_frames(); }
    bool gone() const override { return socket_->gone(); }
    int descriptor() const override { return socket_->descriptor(); }

    AdapterReports reports() const override { return driver_->traits().reports; }
    AdapterStatus status() const override { return driver_->status(); }
    std::uint64_t overruns() const override { return driver_->overruns(); }
    Duration recovery_time() const override { return driver_->recovery_time(); }
    bool restart() override { return driver_->restart(); }

private:
    std::unique_ptr<CanDriver> driver_;
    std::unique_ptr<FrameDevice> socket_;
};

}  // namespace liftbench::bench
