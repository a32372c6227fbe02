#pragma once

#include <memory>
#include <string>

#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// One client's conversation in `control.proto` about one run. The session must observe that run
/// and outlive it. Everything happens on the run's thread. In virtual time the run pauses until the
/// client's next step. In real time the run never waits for the client. Every wait checks
/// `interrupt_caught`.
class Session final : public Observer {
public:
    /// Waits for the client's Start. With no socket, or no Start, the run will be invalid.
    Session(Descriptor socket, RunSpec spec);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// The run as the client has named it.
    const RunSpec& spec() const;
    RunDriver& driver();

    /// The client's own command to repeat the run, or empty.
    const std::string& rerun() const;

    /// Whether the client has gone.
    bool interrupted() override;

    /// Sends the last reply: how the run went, or why it could not begin. Only the first call
    /// counts.
    void conclude(const Outcome& outcome);
    void refuse(const std::string& why);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace liftbench::bench
