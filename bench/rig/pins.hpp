#pragma once

#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <liftbench/bench/rig/node.hpp>
#include <liftbench/bench/spec/signal.hpp>

namespace liftbench::bench {

/// The pins that a run reads or drives. They may be named before their nodes are mounted.
class Pins {
public:
    using OnChange = std::function<void(NodePin, const PinState&)>;
    using OnDrive = std::function<void(NodePin, const PinDrive&)>;

    explicit Pins(std::size_t nodes) : nodes_(nodes) {}

    void mount(std::size_t index, Node& node);

    /// Follows the pin from now on.
    void watch(NodePin pin);

    /// A pin that is not watched seems to float.
    const PinState& state(NodePin pin) const;

    /// Drives these aspects of pins together, and watches those pins. The latest value outranks the
    /// others until its `owner` is released. One that `stays` takes the place of any that did.
    void set(std::span<const std::pair<Signal, double>> values, const void* owner, bool stays);
    void release(const void* owner);

    void on_change(OnChange callback) { on_change_.push_back(std::move(callback)); }

    /// `callback` first gets each pin that is driven now.
    void on_drive(OnDrive callback);

    /// Gives `visit` each pin that is watched.
    void for_each(const OnChange& visit) const;

private:
    struct Setting {
        PinAspect aspect;
        double value;
        const void* owner;
        bool stays;
    };

    struct Watched {
        PinState state{.floating = true};
        PinDrive drive;
        std::vector<Setting> settings;  // the latest last
    };

    static PinDrive drive_of(const std::vector<Setting>& settings);
    void subscribe(NodePin pin, Watched& watched);
    void update(NodePin pin, Watched& watched);

    std::vector<Node*> nodes_;
    std::map<std::size_t, Watched> pins_;  // by place
    std::vector<OnChange> on_change_;
    std::vector<OnDrive> on_drive_;
};

}  // namespace liftbench::bench
