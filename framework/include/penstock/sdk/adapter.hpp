// Turns a handler class into the ABI's table of C functions.
#pragma once

#include <penstock/abi.h>

#include <concepts>
#include <penstock/sdk/completion.hpp>
#include <penstock/sdk/context.hpp>
#include <penstock/sdk/setup.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace penstock {

template <typename Handler>
concept SingleHandler = requires(Handler& handler, const Record& record, Context& context) {
    { handler.handle(record, context) } -> std::same_as<Outcome>;
};

template <typename Handler>
concept BatchHandler = requires(Handler& handler, Batch& batch, Context& context) {
    { handler.handle(batch, context) } -> std::same_as<Outcome>;
};

template <typename Handler>
concept AsyncHandler = requires(Handler& handler, const Record& record, Completion completion) {
    { handler.handle(record, std::move(completion)) } -> std::same_as<void>;
};

namespace detail {

template <typename Handler>
concept HasShared = requires { typename Handler::Shared; };

/// Runs a constructor or a hook, and keeps its exception on this side of the ABI.
penstock_code guarded(const penstock_host* host, penstock_error* error, const auto& work) noexcept {
    try {
        work();
        return PENSTOCK_DONE;
    } catch (const ConfigError& fault) {
        host->set_error(error, bytes(fault.what()));
        return PENSTOCK_REJECT;
    } catch (const Refused&) {
        return PENSTOCK_RETRY;
    } catch (...) {
        host->set_error(error, bytes(caught().reason()));
        return PENSTOCK_RETRY;
    }
}

/// Passes as many of `setup` and `extra` as a constructor takes.
template <typename Object, typename... Extra>
Object* construct(Setup& setup, Extra&... extra) {
    if constexpr (std::is_constructible_v<Object, Setup&, Extra&...>) {
        return new Object(setup, extra...);
    } else if constexpr (std::is_constructible_v<Object, Extra&...>) {
        return new Object(extra...);
    } else {
        static_assert(sizeof...(Extra) > 0,
                      "a handler's constructor takes (penstock::Setup&), (penstock::Setup&, "
                      "Shared&), (Shared&) or nothing");
        return construct<Object>(setup);
    }
}

template <typename Shared>
penstock_code create_shared(const penstock_setup* raw, void** shared) noexcept {
    return guarded(raw->host, raw->error, [&] {
        Setup setup{*raw};
        Control control = setup.control();
        *shared = construct<Shared>(setup, control);
    });
}

template <typename Handler>
penstock_code create(const penstock_setup* raw, void** instance) noexcept {
    return guarded(raw->host, raw->error, [&] {
        Setup setup{*raw};
        if constexpr (HasShared<Handler>) {
            auto& shared = *static_cast<typename Handler::Shared*>(raw->shared);
            *instance = construct<Handler>(setup, shared);
        } else {
            *instance = construct<Handler>(setup);
        }
    });
}

template <typename Object>
void destroy(void* object) noexcept {
    delete static_cast<Object*>(object);
}

inline penstock_code conclude(penstock_call& call, const Outcome& outcome) {
    if (!outcome.is_done()) [[unlikely]] {
        call.host->explain(&call, bytes(outcome.reason()), outcome.retry_after().count());
    }
    return outcome.code();
}

template <typename Handler>
penstock_code handle(void* instance, penstock_call* call) noexcept try {
    auto& handler = *static_cast<Handler*>(instance);
    Context context{*call, BatchHandler<Handler>};
    if constexpr (BatchHandler<Handler>) {
        Batch batch{*call};
        return conclude(*call, handler.handle(batch, context));
    } else {
        return conclude(*call, handler.handle(Record::from(call->records[0]), context));
    }
} catch (...) {
    return conclude(*call, caught());
}

template <typename Handler>
void handle_async(void* instance, penstock_call* call) noexcept {
    Completion::dispatch(*static_cast<Handler*>(instance), *call);
}

template <typename Shared>
penstock_code on_assigned(void* shared, const penstock_rebalance* event) noexcept {
    return guarded(event->host, event->error, [&] {
        std::vector<Assigned> partitions;
        for (const auto& raw : std::span{event->partitions, event->count}) {
            partitions.push_back({{raw.topic, raw.partition}});
            if (raw.committed >= 0) partitions.back().committed = raw.committed;
        }
        static_cast<Shared*>(shared)->on_assigned(std::span<Assigned>{partitions});
        for (std::size_t i = 0; i < event->count; ++i) {
            event->partitions[i].start = partitions[i].start.value_or(-1);
        }
    });
}

template <typename Shared, auto hook>
penstock_code on_removed(void* shared, const penstock_rebalance* event) noexcept {
    return guarded(event->host, event->error, [&] {
        std::vector<Partition> partitions;
        for (const auto& raw : std::span{event->partitions, event->count}) {
            partitions.push_back({raw.topic, raw.partition});
        }
        (static_cast<Shared*>(shared)->*hook)(std::span<const Partition>{partitions});
    });
}

/// A hook is found by its name alone, so that a wrong signature fails to compile.
template <typename Shared>
constexpr void describe_shared(penstock_plugin& plugin) {
    plugin.create_shared = create_shared<Shared>;
    plugin.destroy_shared = destroy<Shared>;
    if constexpr (requires { &Shared::on_assigned; }) plugin.on_assigned = on_assigned<Shared>;
    if constexpr (requires { &Shared::on_revoked; }) {
        plugin.on_revoked = on_removed<Shared, &Shared::on_revoked>;
    }
    if constexpr (requires { &Shared::on_lost; }) {
        plugin.on_lost = on_removed<Shared, &Shared::on_lost>;
    }
}

}  // namespace detail

/// The plugin whose handler is the class `Handler`. It keeps the pointers `name` and `version`.
template <typename Handler>
constexpr penstock_plugin describe(const char* name, const char* version) {
    static_assert(SingleHandler<Handler> + BatchHandler<Handler> + AsyncHandler<Handler> == 1,
                  "a handler has exactly one of these public members: "
                  "Outcome handle(const Record&, Context&); Outcome handle(Batch&, Context&); "
                  "void handle(const Record&, Completion)");
    penstock_plugin plugin{};
    plugin.abi_version = PENSTOCK_ABI_VERSION;
    plugin.size = sizeof(penstock_plugin);
    plugin.host_size = sizeof(penstock_host);
    plugin.name = name;
    plugin.version = version;
    plugin.create = detail::create<Handler>;
    plugin.destroy = detail::destroy<Handler>;
    if constexpr (AsyncHandler<Handler>) {
        plugin.shape = PENSTOCK_ASYNC;
        plugin.handle_async = detail::handle_async<Handler>;
    } else {
        plugin.shape = BatchHandler<Handler> ? PENSTOCK_BATCH : PENSTOCK_SINGLE;
        plugin.handle = detail::handle<Handler>;
    }
    if constexpr (requires { Handler::default_concurrency; }) {
        plugin.default_concurrency = Handler::default_concurrency;
    }
    if constexpr (requires { Handler::default_batch_records; }) {
        plugin.default_batch_records = Handler::default_batch_records;
    }
    if constexpr (detail::HasShared<Handler>) {
        detail::describe_shared<typename Handler::Shared>(plugin);
    }
    return plugin;
}

}  // namespace penstock
