#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/core/isotp.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench::bench {

/// The tester of the step `uds` on one bus. It sends a request over ISO-TP in frames of 8 bytes,
/// and takes the answer in frames of any length.
class UdsTester final : private FdEndpoint {
public:
    /// `on_change` is called when an exchange has moved on.
    UdsTester(Rig& rig, BusIndex bus, std::function<void()> on_change);

    void begin(const step::Uds& uds);
    void end();

    bool request_sent() const { return frames_left_ == 0 && unsent_ == 0; }

    /// The first answer that is not "response pending".
    const std::optional<std::vector<std::uint8_t>>& answer() const { return answer_; }

    /// Whether the node has sent any answer, if only a part of one or "response pending".
    bool heard() const { return heard_; }

    /// When the exchange is given up, unless the step has a `within` of its own.
    Time patience_ends() const { return patience_ends_; }

    /// Why there is no answer.
    std::string trouble() const;

    /// The last frames of the exchange, as text.
    const std::vector<std::string>& frames() const { return frames_; }

private:
    bool wants(FrameId id) const override { return address_ && id == address_->response; }
    void take(const BusFrame& frame) override;
    void sent(const BusFrame& frame) override;
    void take_answer(const std::vector<std::uint8_t>& bytes);
    void send(const Frame& frame);
    void advance();
    void note(const BusFrame& frame);
    Time link_time() const { return rig_.simulator().now() - time_on_bus_; }

    Rig& rig_;
    std::function<void()> on_change_;
    std::optional<Diagnostics> address_;
    std::vector<std::uint8_t> request_;
    IsoTp link_{{}, {}};
    std::unique_ptr<Reassembler> answers_;
    std::optional<std::vector<std::uint8_t>> answer_;
    std::string broken_;
    std::vector<std::string> frames_;
    std::size_t frames_left_ = 0;  // of the request, also once the link has given up
    std::size_t unsent_ = 0;
    std::size_t pending_answers_ = 0;
    bool heard_ = false;
    bool premature_ = false;  // a frame of an answer came while the request was being sent
    Time queued_at_{0};
    // The link's clock stands while a frame is on its way, so that STmin is a true gap.
    Duration time_on_bus_{0};
    Time patience_ends_{0};
    sim::Alarm poll_;
};

/// Whether the bytes fit a reply of `step::Uds`.
bool fits_reply(const std::vector<std::uint8_t>& bytes, std::string_view reply);

/// An answer in words: its bytes, and what a negative one means.
std::string describe_answer(const std::vector<std::uint8_t>& bytes);

}  // namespace liftbench::bench
