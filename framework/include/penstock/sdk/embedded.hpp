#pragma once

#include <penstock/abi.h>

#include <memory>
#include <penstock/sdk/adapter.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace penstock {

/// What libpenstock could not do, and why.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A handler that is part of this program, rather than a library to load.
using Embedded = std::shared_ptr<const penstock_plugin>;

namespace detail {

template <typename Function>
class FunctionHandler {
public:
    explicit FunctionHandler(Setup& setup)
        : function_{*static_cast<const Function*>(setup.raw().data)} {}

    template <typename... Arguments>
    std::invoke_result_t<Function&, Arguments...> handle(Arguments&&... arguments) {
        return function_(std::forward<Arguments>(arguments)...);
    }

private:
    Function function_;
};

template <typename Handler, typename Data>
Embedded embed(std::string name, Data data) {
    struct Owner {
        std::string name;
        Data data;
        penstock_plugin plugin{};
    };
    const std::shared_ptr<Owner> owner{new Owner{std::move(name), std::move(data)}};
    owner->plugin = describe<Handler>(owner->name.c_str(), "embedded");
    owner->plugin.data = static_cast<void*>(&owner->data);
    return {owner, &owner->plugin};
}

}  // namespace detail

/// A handler class, for the pipelines whose `plugin` is `name`.
template <typename Handler>
Embedded handler(std::string name) {
    return detail::embed<Handler>(std::move(name), 0);
}

/// A function with the parameters of any of the three forms of `handle`. Each worker gets its own
/// copy, so what it captures by reference is shared among threads.
template <typename Function>
Embedded handler(std::string name, Function function) {
    return detail::embed<detail::FunctionHandler<Function>>(std::move(name), std::move(function));
}

}  // namespace penstock
