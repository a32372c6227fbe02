#pragma once

#include <string>
#include <type_traits>
#include <typeinfo>

namespace liftbench::sim {

/// A type that channels carry: any that can be copied. One that should also be readable as its
/// base names it:
///
///     struct Glider : Aircraft { using ChannelBase = Aircraft; double sink; };
struct DataType {
    const std::type_info& id;
    const DataType* base;
    const void* (*to_base)(const void* value);

    std::string name() const;

    /// Whether this type is `other`, or has it among its named bases.
    bool is(const DataType& other) const;

    /// Where in a value of this type its part of type `other` is, given that it `is` that.
    const void* part(const void* value, const DataType& other) const;
};

template <typename T>
const DataType& data_type() {
    if constexpr (requires { typename T::ChannelBase; }) {
        using Base = typename T::ChannelBase;
        static_assert(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>);
        static const DataType type{
            typeid(T), &data_type<Base>(), [](const void* value) -> const void* {
                return static_cast<const Base*>(static_cast<const T*>(value));
            }};
        return type;
    } else {
        static const DataType type{typeid(T), nullptr, nullptr};
        return type;
    }
}

}  // namespace liftbench::sim
