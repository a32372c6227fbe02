#pragma once

#include <functional>

#include <liftbench/bench/images/image.hpp>
#include <liftbench/can_db/core/isotp.hpp>

namespace liftbench::bench {

/// A bus whose calls block, for a command that can afford to wait.
class BlockingBus {
public:
    virtual Time now() = 0;
    /// False if the frame found no room in time.
    virtual bool send(const Frame& frame) = 0;
    /// The next frame, or nothing once `deadline` has passed.
    virtual std::optional<Frame> receive(Time deadline) = 0;

protected:
    ~BlockingBus() = default;
};

/// Talks to one board. Each call throws UserError if the board refuses, or does not answer.
class UdsClient {
public:
    using Bytes = std::vector<std::uint8_t>;
    using OnProgress = std::function<void(std::size_t done, std::size_t total)>;

    UdsClient(BlockingBus& bus, int node);

    /// Replaces the application and the configuration, and starts the board again.
    void update(const Image& application, const Bytes& config_page, const OnProgress& on_progress);

    /// False if the board does not answer.
    bool reset();

    /// Reads one of the two CRCs of `uds.hpp`, or nothing if the board does not say.
    std::optional<std::uint32_t> read_crc(std::uint32_t which);

private:
    void enter_bootloader();
    void download(std::uint32_t address, const Bytes& bytes, const OnProgress& on_progress);
    Bytes insist(const Bytes& request);
    std::optional<Bytes> ask(const Bytes& request, Duration patience);

    BlockingBus& bus_;
    std::uint32_t node_;
};

}  // namespace liftbench::bench
