#pragma once

// What `serve` and the live view do alike with the messages of `control.proto`.

#include <string>
#include <vector>

#include <control.pb.h>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/can_db/host/message_table.hpp>

namespace liftbench::bench {

class StepRunner;

std::vector<std::string> printable_lines(const std::string& text);

/// Where the client says that it makes this request, if it says so.
Location source_of(const control::Request& request, const Location& otherwise);

KeyValues keys_in(const control::Request& request);

/// Throws InputError.
control::Reply read_values(const control::Read& wanted, const StepRunner& runner,
                           const MessageSet& messages, const Location& where);

control::Reply refusal(control::Refusal::Cause cause, const std::string& message);
control::Reply refusal(const InputError& error);
control::Reply last_reply(const Outcome& outcome);

}  // namespace liftbench::bench
