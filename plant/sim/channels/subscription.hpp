#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include <liftbench/plant/sim/channels/read_token.hpp>

namespace liftbench::sim {

namespace detail {
std::shared_ptr<Reader> subscribe(Channels& channels, std::string_view name, const DataType* type,
                                  std::function<void(const Found&)> callback);
}

/// Calls back during each later write to any entry that is readable as T, and keeps no history.
/// Subscriptions are called in the order in which they were made. A write from within a callback is
/// heard by all at once, so later subscriptions hear it before the write that led to it.
template <typename T>
class Subscription {
public:
    /// Throws WrongType.
    Subscription(Channels& channels, std::string_view name,
                 std::function<void(const Sample<T>&)> callback)
        : reader_{detail::subscribe(channels, name, &data_type<T>(),
                                    [callback = std::move(callback)](const detail::Found& found) {
                                        callback(found.as<T>());
                                    })} {}
    Subscription(Subscription&&) noexcept = default;
    Subscription& operator=(Subscription&&) noexcept = default;

private:
    std::shared_ptr<detail::Reader> reader_;
};

}  // namespace liftbench::sim
