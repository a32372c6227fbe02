#include <algorithm>
#include <cstdio>
#include <exception>
#include <limits>

#include <liftbench/plant/sim/plant_library.hpp>

namespace liftbench::sim {

void PlantPorts::log(const std::string& line) const {
    if (host_ != nullptr) host_->log(host_->context, line.c_str());
}

namespace detail {

const LiftbenchPlantDescription* PlantLibrary::describe() {
    if (described_) return &description_;
    std::unique_ptr<PlantPorts> ports{new PlantPorts{nullptr, nullptr}};
    try {
        make_(*ports);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return nullptr;
    }
    described_ = std::move(ports);
    description_ = {LIFTBENCH_PLANT_ABI_VERSION,   described_->inputs_.data(),
                    described_->inputs_.size(),    described_->outputs_.data(),
                    described_->outputs_.size(),   described_->parameters_.data(),
                    described_->parameters_.size()};
    return &description_;
}

bool PlantLibrary::start(const double* parameters, const LiftbenchPlantHost* host) {
    if (describe() == nullptr) return false;
    ports_.reset(new PlantPorts{parameters, host});
    try {
        model_ = make_(*ports_);
    } catch (const std::exception& error) {
        ports_->log(error.what());
        return false;
    }
    inputs_.assign(ports_->inputs_.size(), std::numeric_limits<double>::quiet_NaN());
    if (inputs_.size() == description_.input_count &&
        ports_->outputs_.size() == description_.output_count)
        return true;
    ports_->log("with these parameters the model has other inputs or outputs");
    return false;
}

LiftbenchPlantTime PlantLibrary::step(LiftbenchPlantTime now, const double* inputs,
                                      double* outputs) {
    Simulator& simulator = ports_->simulator_;
    const Time time{now};
    try {
        simulator.run_until(time);
        for (std::size_t i = 0; i < inputs_.size(); ++i) {
            if (std::exchange(inputs_[i], inputs[i]) != inputs[i]) ports_->takers_[i](inputs[i]);
        }
        simulator.run_until(time);
        for (std::size_t i = 0; i < ports_->readers_.size(); ++i)
            outputs[i] = ports_->readers_[i]();
    } catch (const std::exception& error) {
        ports_->log(error.what());
        return LIFTBENCH_PLANT_FAILED;
    }
    const Duration period = ports_->sampling_period_;
    const bool samples = period > Duration{0} && period != never;
    return std::min(simulator.next_due(), samples ? (time / period + 1) * period : never).count();
}

}  // namespace detail
}  // namespace liftbench::sim
