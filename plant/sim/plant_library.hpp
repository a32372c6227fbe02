#pragma once

// Makes a model into a plant library for the bench. The model is a class whose constructor takes a
// `PlantPorts&`, builds on its simulator, and names its parameters, inputs and outputs:
//
//     LIFTBENCH_PLANT(MyModel)

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <liftbench/plant/abi.h>
#include <liftbench/plant/sim/devs.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {
namespace detail {
class PlantLibrary;
}

/// What a model has of the bench. The model is also built once only to learn its names, so its
/// constructor must name the same ones in the same order each time. `Value` is `bool`, an integer
/// or a floating-point type.
class PlantPorts {
public:
    Simulator& simulator() { return simulator_; }
    std::uint32_t seed() const { return host_ == nullptr ? 0 : host_->seed; }

    /// The value that the bench file gives, or else `usual`.
    template <typename Value>
    Value parameter(std::string name, std::string unit, Value usual) {
        const std::size_t place = parameters_.size();
        add(parameters_, std::move(name), std::move(unit), usual);
        return given_ == nullptr ? usual : static_cast<Value>(given_[place]);
    }

    /// `take` gets the input's value at time 0, and each change.
    template <typename Value, typename Take>
    void input(std::string name, std::string unit, Value start, Take take) {
        add(inputs_, std::move(name), std::move(unit), start);
        takers_.emplace_back([take](double value) { take(static_cast<Value>(value)); });
    }

    /// The same for a model's port, which is sent the values.
    template <typename Value>
    void input(std::string name, std::string unit, Input<Value>& port, Value start = {}) {
        input(std::move(name), std::move(unit), start, [&port](Value value) { port.send(value); });
    }

    /// `read` gives the output's present value. It is called after each of the model's events, and
    /// at the sampling period in between.
    template <typename Read>
    void output(std::string name, std::string unit, Read read) {
        add(outputs_, std::move(name), std::move(unit), std::invoke_result_t<Read>{});
        readers_.emplace_back([read] { return static_cast<double>(read()); });
    }

    /// By default 10 ms. With `never`, outputs are read only at events.
    void sample_every(Duration period) { sampling_period_ = period; }

    void log(const std::string& line) const;

private:
    friend class detail::PlantLibrary;

    PlantPorts(const double* given, const LiftbenchPlantHost* host) : given_{given}, host_{host} {}

    template <typename Value>
    void add(std::vector<LiftbenchPlantValue>& values, std::string name, std::string unit,
             Value start) {
        static_assert(std::is_arithmetic_v<Value>, "a plant's value is a number or a bool");
        std::uint32_t type = LIFTBENCH_PLANT_REAL;
        if constexpr (std::is_integral_v<Value>)
            type = std::is_same_v<Value, bool> ? LIFTBENCH_PLANT_BOOLEAN : LIFTBENCH_PLANT_INTEGER;
        const char* const kept_name = texts_.emplace_back(std::move(name)).c_str();
        values.push_back({kept_name, texts_.emplace_back(std::move(unit)).c_str(),
                          static_cast<double>(start), type});
    }

    const double* given_;
    const LiftbenchPlantHost* host_;
    Simulator simulator_;
    Duration sampling_period_ = std::chrono::milliseconds{10};
    std::deque<std::string> texts_;
    std::vector<LiftbenchPlantValue> parameters_, inputs_, outputs_;
    std::vector<std::function<void(double)>> takers_;
    std::vector<std::function<double()>> readers_;
};

namespace detail {

/// The functions of the C ABI for one model. What the model throws is logged, and fails the call.
class PlantLibrary {
public:
    using Make = std::shared_ptr<void> (*)(PlantPorts&);

    explicit PlantLibrary(Make make) : make_{make} {}

    const LiftbenchPlantDescription* describe();
    bool start(const double* parameters, const LiftbenchPlantHost* host);
    LiftbenchPlantTime step(LiftbenchPlantTime now, const double* inputs, double* outputs);

private:
    Make make_;
    std::unique_ptr<PlantPorts> described_;
    LiftbenchPlantDescription description_{};
    std::unique_ptr<PlantPorts> ports_;
    std::shared_ptr<void> model_;
    std::vector<double> inputs_;
};

template <typename Model>
PlantLibrary& plant_library() {
    static PlantLibrary library{
        [](PlantPorts& ports) -> std::shared_ptr<void> { return std::make_shared<Model>(ports); }};
    return library;
}

}  // namespace detail
}  // namespace liftbench::sim

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define LIFTBENCH_PLANT(Model)                                                              \
    const LiftbenchPlantDescription* liftbench_plant_describe() {                           \
        return ::liftbench::sim::detail::plant_library<Model>().describe();                 \
    }                                                                                       \
    bool liftbench_plant_start(const double* parameters, const LiftbenchPlantHost* host) {  \
        return ::liftbench::sim::detail::plant_library<Model>().start(parameters, host);    \
    }                                                                                       \
    LiftbenchPlantTime liftbench_plant_step(LiftbenchPlantTime now, const double* inputs,   \
                                            double* outputs) {                              \
        return ::liftbench::sim::detail::plant_library<Model>().step(now, inputs, outputs); \
    }
// NOLINTEND(bugprone-macro-parentheses)
