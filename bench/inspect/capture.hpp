#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include <liftbench/bench/inspect/known_bus.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>

namespace liftbench::bench {

struct CaptureOptions {
    std::string source;  ///< an interface, a file, or `-`
    std::optional<std::string> channel;
    Stamps stamps = Stamps::unknown;
    bool wall_clock = false;
    bool wires = false;    ///< include a recording's wires, as the channel vcan1
    bool dropped = false;  ///< include a recording's dropped frames, as if they had been delivered
};

/// The frames of whatever the user has named, and what is known of their bus.
class Capture final : public FrameSource {
public:
    /// Throws UserError.
    Capture(CaptureOptions options, const BusOptions& bus, const Idle& idle, const Warn& warn);

    const KnownBuses& buses() const { return *buses_; }

    /// The source's name, for error messages.
    const std::string& name() const { return name_; }

    bool next(LogFrame& frame) override;
    std::optional<Time> origin() const override;
    std::uint64_t lost() const override { return source_->lost(); }
    std::uint64_t unread() const override { return source_->unread(); }

private:
    void check_channels() const;

    CaptureOptions options_;
    std::string name_;
    Warn warn_;
    std::unique_ptr<KnownBuses> buses_;
    std::unique_ptr<FrameSource> source_;
    std::set<std::string_view> channels_;
    std::string_view last_channel_;
    bool any_ = false;
};

}  // namespace liftbench::bench
