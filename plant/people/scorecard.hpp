#pragma once

#include <cstddef>

#include <liftbench/plant/people/passenger_state.hpp>
#include <liftbench/plant/sim/channels/subscription.hpp>

namespace liftbench::plant {

/// How well the passengers were served so far. Times are of those who were delivered.
struct ServiceScore {
    std::size_t total = 0;
    std::size_t delivered = 0;
    double mean_delivery_s = 0;
    double max_delivery_s = 0;
    double mean_satisfaction = 0;  ///< 0 to 100
    double min_satisfaction = 0;

    /// The overall score. Lower is better.
    double score() const { return 4 * mean_delivery_s + max_delivery_s; }
};

/// Scores the service from the passengers' channel.
class Scorecard {
public:
    Scorecard(sim::Channels& channels, std::size_t total);
    Scorecard(const Scorecard&) = delete;
    Scorecard& operator=(const Scorecard&) = delete;

    ServiceScore score() const;
    void expect_one_more() { ++total_; }

private:
    void count(const PassengerState& person);

    std::size_t total_;
    std::size_t delivered_ = 0;
    double total_delivery_s_ = 0;
    double max_delivery_s_ = 0;
    double total_satisfaction_ = 0;
    double min_satisfaction_ = 1;
    sim::Subscription<PassengerState> people_;
};

}  // namespace liftbench::plant
