#pragma once

#include <map>
#include <string>

#include <liftbench/bench/os/json_fwd.hpp>
#include <liftbench/bench/results/recording.hpp>

namespace liftbench::bench {

/// Puts a recording into lines, for a person or as JSON objects.
class RecordingText {
public:
    /// `header` must outlive this object.
    RecordingText(const recorded::Header& header, bool json) : header_{header}, json_{json} {}

    std::string header_lines() const;
    /// The line for one entry. Pass the entries in order, since the senders' names are learnt from
    /// them.
    std::string line(const recorded::Entry& entry);

private:
    const recorded::Header& header_;
    bool json_;
    std::map<EndpointIndex, std::string> senders_;
};

/// The first object of `show --json`.
Json header_json(const recorded::Header& header);

}  // namespace liftbench::bench
