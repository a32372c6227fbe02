#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <liftbench/plant/sim/failure.hpp>
#include <liftbench/plant/sim/mover.hpp>
#include <liftbench/plant/sim/work_time.hpp>

namespace liftbench::sim {

class InvalidStationSettings : public Error {
public:
    using Error::Error;
};

struct StationSettings {
    std::string name = "station";  ///< stations of different names draw independently
    double extent = 0;             ///< metres along the movers' path
    WorkTime work{};               ///< used if neither the mover nor the process gives a time
    FailureSettings failures{};
    std::uint32_t work_seed = 1;
    std::uint32_t up_seed = 1;
    std::uint32_t repair_seed = 1;
};

/// Controls a station, and is told what happens there. Override what you need. Each hook may
/// call this station or any other.
class StationProcess {
public:
    virtual ~StationProcess() = default;

    /// Asked once a mover is first in line at an empty station. If refused, it waits for
    /// Station::open_entry.
    virtual bool allow_entry(Station& /*station*/, Mover& /*mover*/) { return true; }

    /// Asked once a mover has stopped at the centre. If refused, it waits for Station::start_work.
    virtual bool allow_start(Station& /*station*/, Mover& /*mover*/) { return true; }

    /// Asked as work starts, if the mover gave no time. If this returns nothing, the settings
    /// decide the time.
    virtual std::optional<Duration> work_time(Station& /*station*/, Mover& /*mover*/) {
        return std::nullopt;
    }

    virtual void on_start(Station& /*station*/, Mover& /*mover*/, Duration /*work_time*/) {}

    /// The work is done. The mover now starts to leave, unless this calls Station::start_work.
    virtual void on_end(Station& /*station*/, Mover& /*mover*/) {}

    /// All of the mover is outside, and the station has no more use for it.
    virtual void on_exit(Station& /*station*/, Mover& /*mover*/) {}

    virtual void on_failure_start(Station& /*station*/) {}
    virtual void on_failure_end(Station& /*station*/) {}
};

/// A place on a path, where one mover at a time enters, slows to a stop at the centre, is worked
/// on, and leaves at the far end. The others wait in line at the entry.
///
/// A failure holds up the work, which goes on after the repair for the time that was left.
/// Movers still enter during one, and those that are finished leave.
class Station {
public:
    /// `process` may be null. Throws InvalidStationSettings and InvalidFailureSettings.
    Station(Simulator& simulator, StationSettings settings, StationProcess* process = nullptr);

    const StationSettings& settings() const { return settings_; }

    /// The front of `mover` reaches the entry. The line goes by lowest `rank`, then by arrival.
    /// A mover that need not wait enters at its speed, or the highest from which it can stop in
    /// time; any other starts from rest. It must live until it has exited or is withdrawn. Throws
    /// InvalidMover if it is here already.
    void arrive(Mover& mover, std::uint64_t rank = 0);

    /// Takes a mover out of the line. False if it was not waiting.
    bool withdraw(const Mover& mover);

    /// Lets in the first in line, without asking. False if there is none, or one is inside.
    bool open_entry();

    /// Starts the work that was refused or, from `on_end`, works on the same mover again. During
    /// a failure it starts after the repair. False if no mover stands ready for it. A negative
    /// work time from the mover or the process throws InvalidWorkTime.
    bool start_work();

    std::size_t waiting() const { return line_.size(); }

    /// The first in line among those of this rank or higher, or null.
    Mover* first_waiting(std::uint64_t rank = 0) const;

    /// The mover that is wholly or partly inside, or null.
    Mover* occupant() const { return occupant_; }

    /// The position of the occupant's middle, in metres past the centre. 0 if there is no occupant.
    double position() const;

    bool working() const { return stage_ == Stage::started && !failed(); }
    bool failed() const { return failures_.failed(); }

private:
    enum class Stage : std::uint8_t { empty, entering, stopped, awaiting_repair, started, leaving };
    using Line = std::multimap<std::uint64_t, Mover*>;

    /// A stretch of constant acceleration.
    struct Leg {
        double seconds = 0;
        double from_speed = 0;
        double to_speed = 0;
    };

    void offer_entry(const Mover* moving = nullptr);
    bool admit(bool moving);
    bool travel(Stage stage, double speed);
    double half_way() const;
    void stop_at_centre();
    void end_work();
    void exit();
    void stage_over();
    void failure_changed(bool failed);

    Simulator& simulator_;
    StationSettings settings_;
    StationProcess& process_;
    RandomStream random_;

    Line line_;
    std::map<const Mover*, Line::iterator> places_;
    const Mover* refused_ = nullptr;

    Mover* occupant_ = nullptr;
    Stage stage_ = Stage::empty;
    Time set_off_{0};
    std::array<Leg, 3> legs_{};
    std::optional<Duration> work_left_;  // set while a failure holds the work up
    Alarm stage_end_;
    FailureProcess failures_;
};

}  // namespace liftbench::sim
