#pragma once

#include <list>

#include <liftbench/bench/control/listener.hpp>

namespace liftbench::bench {

/// Picks the run's client from those who connect. Where the listener has a token, that is the
/// first whose Start has it. Others are refused, and can neither use the run up nor hold it up.
class Admission {
public:
    explicit Admission(const Listener& listener) : listener_{listener} {}

    /// The client's socket, from which nothing has been read, or none yet.
    Descriptor next(Duration patience);

private:
    const Listener& listener_;
    std::list<Descriptor> waiting_;
};

}  // namespace liftbench::bench
