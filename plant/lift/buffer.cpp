#include <cmath>
#include <utility>
#include <vector>

#include <liftbench/plant/lift/buffer.hpp>
#include <liftbench/plant/sim/combined.hpp>

namespace liftbench::plant {
namespace {

constexpr double quanta_in_a_stroke = 1000;

/// A mass on a spring, counted into the buffer. Each quantum of compression gives the car a ramp.
class Spring final : public sim::Combined {
public:
    Spring(sim::Coupled& parent, double stiffness, double gravity, double velocity)
        : Combined{parent, "spring"},
          stiffness_{stiffness},
          gravity_{gravity},
          way_{std::copysign(1.0, velocity)},
          quantum_{(std::abs(velocity) / std::sqrt(stiffness) + gravity / stiffness) /
                   quanta_in_a_stroke},
          speed_{*this, "speed", std::abs(velocity)} {}

    double compression() const { return compression_.value(); }
    double deceleration() const { return stiffness_ * compression() - gravity_; }
    std::vector<sim::Ramp> take_ramps() { return std::move(ramps_); }

private:
    void derive() override {
        if (!ramps_.empty()) {
            ramps_.back().seconds = time() - ramp_start_;
            ramps_.back().end_velocity = way_ * speed_.value();
        }
        ramp_start_ = time();
        // With the force at the middle of the coming quantum, the work over all of it is exact.
        const double acceleration =
            stopped_ ? 0 : gravity_ - stiffness_ * (compression_.level() + quantum_ / 2);
        if (!stopped_) ramps_.push_back({.acceleration = way_ * acceleration});
        speed_.set_derivative(acceleration);
        compression_.set_derivative(speed_.path());
    }

    double stiffness_;  // per kilogram
    double gravity_;
    double way_;
    double quantum_;
    bool stopped_ = false;
    double ramp_start_ = 0;
    std::vector<sim::Ramp> ramps_;
    sim::Variable speed_;
    sim::Variable compression_{*this, "compression", 0, quantum_};
    sim::StateEvent stop_{speed_, sim::Crossing::falling, 0, [this] { stopped_ = true; }};
};

}  // namespace

// Nothing else can act on the car meanwhile, so the stroke is run ahead on a clock of its own.
BufferStroke strike_buffer(const BufferSettings& buffer, Time time, double velocity) {
    sim::Simulator ahead;
    sim::Coupled root{ahead, "buffer"};
    Spring spring{root, buffer.stiffness / buffer.car_mass, velocity < 0 ? buffer.gravity : 0,
                  velocity};
    ahead.run_until(never);
    return {{time, direction_of(velocity), std::abs(velocity), spring.compression(),
             spring.deceleration()},
            spring.take_ramps()};
}

}  // namespace liftbench::plant
