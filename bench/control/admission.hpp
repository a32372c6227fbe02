#pragma once

#include <list>

#include <liftbench/bench/control/listener.hpp>

namespace liftbench::bench {

/// Picks the run's client from those who connect. If the listener has a token, the client is the
/// first whose Start has that token. Others are refused, and can neither take the run nor delay it.
class Admission {
public:
    explicit Admission(const Listener& listener) : listener_{listener} {}

    /// The client's socket, from which nothing has been read. Empty if there is no client yet.
    Descriptor next(Duration patience);

private:
    const Listener& listener_;
    std::list<Descriptor> waiting_;
};

}  // namespace liftbench::bench
