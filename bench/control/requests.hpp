#pragma once

// Handling of `control.proto` messages that `serve` and the live view share.

#include <optional>
#include <string>
#include <vector>

#include <control.pb.h>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench {

KeyValues keys_in(const control::Request& request);

/// A driver that obeys requests. This base class dispatches them, reads signals and refuses bad
/// input. What the other requests do differs between a client and the live view.
class RemoteDriver : public RunDriver {
protected:
    /// A handler's reply, or nothing if the reply must wait. Each handler may throw InputError.
    using MaybeReply = std::optional<control::Reply>;

    ~RemoteDriver() = default;

    /// Carries out a request on a run that has started. Error messages name `asker`, unless the
    /// request says where it was made. Throws InputError.
    MaybeReply obey(const control::Request& request, const Location& asker, StepRunner& runner,
                    const RunSpec& spec);

    virtual MaybeReply begin_step(KeyValues keys, const Location& where) = 0;
    virtual MaybeReply end_step(std::size_t number, const Location& where) = 0;
    /// Handles the request to finish. With `failed`, the client's own check has ended the run
    /// already.
    virtual MaybeReply finish(bool failed) = 0;
    /// Handles Start, pace, save, or an empty request.
    virtual MaybeReply other_request(const control::Request& request, const Location& where) = 0;
};

/// Where the client says that it makes this request, if it says so.
Location source_of(const control::Request& request, const Location& otherwise);

control::Reply done_reply(std::size_t step);
control::Reply refusal(control::Refusal::Cause cause, const std::string& message);
control::Reply refusal(const InputError& error);
control::Reply last_reply(const Outcome& outcome);

}  // namespace liftbench::bench
