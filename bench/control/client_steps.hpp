#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

class StepRunner;

/// A valid step that this bench cannot carry out. A scenario with such a step would be skipped.
class Unsupported : public InputError {
public:
    using InputError::InputError;
};

/// Checks a client's steps one by one, as a scenario's are before it runs, and gives them to the
/// step runner. This object keeps the steps that the run goes on using, so it must outlive the run.
class ClientSteps {
public:
    static constexpr std::size_t most_kept = 100'000;

    /// `spec` must outlive this object.
    explicit ClientSteps(const RunSpec& spec);

    /// Begins or ends a step. Both functions return the new step's number, or throw InputError and
    /// change nothing. A step must take no time unless the driver takes steps in turn.
    std::size_t begin(StepRunner& runner, const KeyValues& keys, const Location& where);
    std::size_t end(StepRunner& runner, std::size_t number, const Location& where);

    /// The text by which the stimulus or fault with this number is ended. Throws InputError.
    const std::string& text_of(std::size_t number, const Location& where) const {
        return find_to_end(number, where).text;
    }

private:
    const Step& find_to_end(std::size_t number, const Location& where) const;
    void check_limits(const Step& step, Time now) const;
    void check_bench(const Step& step) const;
    void note(const Step& step);
    void note(const Fault& fault);

    const RunSpec& spec_;
    const Scenario& scenario_;
    EffectNames effect_names_;
    std::map<std::size_t, std::unique_ptr<const Step>> kept_;  // stimuli and faults, by number
    std::unique_ptr<const Step> passing_;                      // the latest step of any other kind
    std::vector<const Fault*> outages_;  // outages and repeats may stand in for a controller
    std::vector<const Step*> repeats_;
};

}  // namespace liftbench::bench
