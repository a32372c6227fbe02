#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/run/spec.hpp>
#include <liftbench/bench/scenario/scenario.hpp>

namespace liftbench::bench {

/// A sound step that this bench cannot carry out, for which it would skip a scenario.
class Unsupported : public InputError {
public:
    using InputError::InputError;
};

/// Checks a client's steps one by one, as a scenario's are before it runs, and gives them to the
/// step runner. It keeps those that the run goes on using, so it must outlive the run.
class ClientSteps {
public:
    static constexpr std::size_t most_kept = 100'000;

    /// `spec` must have a scenario.
    explicit ClientSteps(const RunSpec& spec);

    /// Without a client in the scenario the steps are its visitor's, and may take no time.
    /// Each returns the new step's number, or throws InputError and changes nothing.
    std::size_t begin(StepRunner& runner, const KeyValues& keys, const Location& where);
    std::size_t end(StepRunner& runner, std::size_t number, const Location& where);

    /// Of the stimulus or fault with this number. Throws InputError.
    const std::string& text_of(std::size_t number, const Location& where) const {
        return find(number, where).text;
    }

    const MessageSet& messages() const { return messages_; }

private:
    const Step& find(std::size_t number, const Location& where) const;
    void check_limits(const Step& step, Time now) const;
    void check_bench(const Step& step) const;
    void note(const Step& step);
    void note(const Fault& fault);

    const RunSpec& spec_;
    MessageSet messages_;
    EffectNames effect_names_;
    std::map<std::size_t, std::unique_ptr<const Step>> kept_;  // stimuli and faults, by number
    std::unique_ptr<const Step> passing_;                      // the latest of any other kind
    std::vector<const Fault*> outages_;  // these and the repeats may play a controller
    std::vector<const Step*> repeats_;
};

}  // namespace liftbench::bench
