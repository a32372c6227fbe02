#pragma once

// Discrete-event models in the parallel DEVS formalism (Chow and Zeigler), on a Simulator's queue.
//
// An instant passes in rounds. In each, all models whose time is up give their output, and then
// each model that is due or has input makes one transition, in the order of their construction.
// Models and ports neither move nor copy. Parents outlive their parts, and connected models must
// all be alive whenever one of them sends. After an exception, that tree of models does no more.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {

/// A model has a bad parameter or connection, or broke a promise of its interface.
class BadModel : public Error {
public:
    using Error::Error;
};

/// A model fires without end in finite time: within a simulated millisecond it had over 100,000
/// events or 1,000,000 messages, or one of its state events fired 32 times within a nanosecond.
class EndlessEvents : public Error {
public:
    using Error::Error;
};

class Coupled;
class Model;

namespace detail {

class Agenda;

/// What the agenda needs of an input of any type.
class Inbox {
public:
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;

protected:
    explicit Inbox(Model& owner) : owner_{owner} {}
    ~Inbox() = default;

    /// Announces a message to the owner. False if the owner is a coupled model, which only passes
    /// the message on.
    bool announce();

private:
    friend class Agenda;
    friend class sim::Coupled;

    virtual void open() = 0;
    virtual void close() = 0;

    Model& owner_;
    bool announced_ = false;
};

}  // namespace detail

class Model {
public:
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;
    virtual ~Model() = default;

    /// The model's name with its parents' names, as errors give it: `plant.tank.valve`.
    const std::string& name() const { return name_; }
    Time now() const;

private:
    friend class Atomic;
    friend class Coupled;
    friend class detail::Agenda;
    friend class detail::Inbox;

    Model(Simulator& simulator, std::string name);
    Model(Model& parent, const std::string& name);

    std::shared_ptr<detail::Agenda> agenda_;
    const Model* parent_ = nullptr;
    std::string name_;
};

template <typename T>
class Input final : public detail::Inbox {
public:
    explicit Input(Model& owner) : Inbox{owner} {}

    /// All that arrived in this round, in order. Empty outside the owner's transition.
    const std::vector<T>& values() const { return values_; }

    /// Gives the model a value at this instant. Anyone may call it, such as an Alarm's action.
    void send(const T& value) {
        if (announce()) waiting_.push_back(value);
        for (const auto& target : targets_) target(value);
    }

private:
    friend class Coupled;

    void open() override { values_.swap(waiting_); }
    void close() override { values_.clear(); }

    std::vector<T> waiting_;
    std::vector<T> values_;
    std::vector<std::function<void(const T&)>> targets_;
};

template <typename T>
class Output {
public:
    explicit Output(Model& owner) : owner_{owner} {}
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    /// Sent from `Atomic::output`, a value arrives in the same round; otherwise in the next.
    void send(const T& value) const {
        for (const auto& target : targets_) target(value);
    }

    /// Calls `watcher` with each value, as it is sent. Not to be called from a watcher.
    void watch(std::function<void(const T&)> watcher) { targets_.push_back(std::move(watcher)); }

private:
    friend class Coupled;

    Model& owner_;
    std::vector<std::function<void(const T&)>> targets_;
};

/// A model made of other models, which name it as their parent. It may have ports of its own.
class Coupled : public Model {
public:
    /// The root of a tree of models, which act in `Phase::plant`.
    Coupled(Simulator& simulator, std::string name) : Model{simulator, std::move(name)} {}
    Coupled(Coupled& parent, const std::string& name) : Model{parent, name} {}

    /// Joins one part to another or to itself, this model's input to a part's, or a part's output
    /// to this model's. A port may have many connections. Any other pair throws BadModel.
    template <typename T>
    void connect(Output<T>& from, Input<T>& to) {
        check_connection(has_part(from.owner_) && has_part(to.owner_), from.owner_, to.owner_);
        from.watch([&to](const T& value) { to.send(value); });
    }
    template <typename T>
    void connect(Input<T>& from, Input<T>& to) {
        check_connection(&from.owner_ == this && has_part(to.owner_), from.owner_, to.owner_);
        from.targets_.push_back([&to](const T& value) { to.send(value); });
    }
    template <typename T>
    void connect(Output<T>& from, Output<T>& to) {
        check_connection(has_part(from.owner_) && &to.owner_ == this, from.owner_, to.owner_);
        from.watch([&to](const T& value) { to.send(value); });
    }

private:
    bool has_part(const Model& model) const { return model.parent_ == this; }
    void check_connection(bool allowed, const Model& from, const Model& to) const;
};

/// A model with discrete state. It starts at the instant of its construction.
class Atomic : public Model {
public:
    ~Atomic() override;

protected:
    Atomic(Coupled& parent, const std::string& name);

    /// What was left of the time advance when this transition began, or `never`. Return it from
    /// `time_advance` to carry on as if an input had not come.
    Duration remaining() const { return due_ == never ? never : due_ - now(); }

private:
    friend class Combined;
    friend class detail::Agenda;

    /// How long the present state lasts without input, or `never`. It is asked at the start and
    /// after each transition. A negative answer is a BadModel.
    virtual Duration time_advance() const = 0;

    /// Sends on the outputs when the time advance is up, before the state changes.
    virtual void output() {}

    /// The transition when the time advance is up.
    virtual void internal() {}

    /// The transition when inputs have values, this long after the last transition.
    virtual void external(Duration /*elapsed*/) {}

    /// The transition when the time advance is up and inputs have values at the same instant.
    virtual void confluent() {
        internal();
        external(Duration{0});
    }

    void count(int events, int messages);

    std::uint64_t number_;
    Time last_;
    Time due_ = never;
    std::vector<detail::Inbox*> announced_;
    std::vector<detail::Inbox*> opened_;
    Time counted_since_;
    int events_ = 0;
    int messages_ = 0;
};

}  // namespace liftbench::sim
