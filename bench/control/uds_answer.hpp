#pragma once

#include <memory>
#include <string>

#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench::bench {

/// Overhears the answer to a client's `uds` step, so that the client can be given its bytes.
class UdsAnswer {
public:
    explicit UdsAnswer(const step::Uds& uds);
    UdsAnswer(const UdsAnswer&) = delete;
    UdsAnswer& operator=(const UdsAnswer&) = delete;

    /// Takes any frame that has been delivered since the step began.
    void take(Time time, const BusFrame& frame);

    /// The first answer that is not "response pending". Empty until one has come.
    const std::string& bytes() const { return bytes_; }

private:
    BusId response_;
    std::unique_ptr<Reassembler> reassembler_;
    std::string bytes_;
};

}  // namespace liftbench::bench
