#pragma once

#include <penstock/abi.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <penstock/sdk/record.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A fault in the handler's configuration. The message begins with its place in the file.
class ConfigError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The handler's `config`, or a part of it. What is missing or of the wrong type throws
/// `ConfigError`. Read every key in a constructor: one that nobody read stops the start.
class Config {
public:
    using Duration = std::chrono::nanoseconds;

    Config(const penstock_host* host, const penstock_config* node) : host_{host}, node_{node} {}

    /// A key with no value counts as absent.
    [[nodiscard]] std::optional<Config> find(std::string_view key) const {
        if (node_->kind != PENSTOCK_MAP && node_->kind != PENSTOCK_NULL) fail("must be a map");
        const auto* child = host_->config_find(node_, detail::bytes(key));
        if (child == nullptr || child->kind == PENSTOCK_NULL) return std::nullopt;
        return Config{host_, child};
    }
    [[nodiscard]] bool has(std::string_view key) const { return find(key).has_value(); }

    [[nodiscard]] Config at(std::string_view key) const {
        const auto child = find(key);
        if (!child) fail("needs the key \"" + std::string{key} + '"');
        return *child;
    }

    /// The value under `key`, which is required.
    [[nodiscard]] std::string string(std::string_view key) const { return at(key).string(); }
    [[nodiscard]] std::int64_t integer(std::string_view key) const { return at(key).integer(); }
    [[nodiscard]] double number(std::string_view key) const { return at(key).number(); }
    [[nodiscard]] bool boolean(std::string_view key) const { return at(key).boolean(); }
    [[nodiscard]] Duration duration(std::string_view key) const { return at(key).duration(); }

    /// The value under `key`, or `fallback` if the key is absent.
    [[nodiscard]] std::string string(std::string_view key, std::string_view fallback) const {
        return has(key) ? string(key) : std::string{fallback};
    }
    [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t fallback) const {
        return has(key) ? integer(key) : fallback;
    }
    [[nodiscard]] double number(std::string_view key, double fallback) const {
        return has(key) ? number(key) : fallback;
    }
    [[nodiscard]] bool boolean(std::string_view key, bool fallback) const {
        return has(key) ? boolean(key) : fallback;
    }
    [[nodiscard]] Duration duration(std::string_view key, Duration fallback) const {
        return has(key) ? duration(key) : fallback;
    }

    /// The items of the list under `key`; none if the key is absent.
    [[nodiscard]] std::vector<Config> list(std::string_view key) const {
        return has(key) ? at(key).children(PENSTOCK_LIST, "must be a list") : std::vector<Config>{};
    }
    /// The entries of the map under `key`, in the file's order; none if the key is absent.
    [[nodiscard]] std::vector<Config> map(std::string_view key) const {
        return has(key) ? at(key).children(PENSTOCK_MAP, "must be a map") : std::vector<Config>{};
    }

    /// This part's own key, if it is an entry of a map, and its own value.
    [[nodiscard]] std::string key() const { return node_->key; }
    [[nodiscard]] std::string string() const {
        if (node_->kind != PENSTOCK_SCALAR) fail("must be text");
        return std::string{detail::view(node_->text)};
    }
    [[nodiscard]] std::int64_t integer() const { return read(host_->config_integer); }
    [[nodiscard]] double number() const { return read(host_->config_number); }
    [[nodiscard]] bool boolean() const { return read(host_->config_boolean) != 0; }
    [[nodiscard]] Duration duration() const { return Duration{read(host_->config_duration)}; }

    /// For checks of your own: `config.at("port").fail("must be below 65536")`.
    [[noreturn]] void fail(std::string_view problem) const {
        throw ConfigError{std::string{node_->place} + ": " + node_->path + ' ' +
                          std::string{problem}};
    }

private:
    template <typename Value>
    Value read(const char* (*parse)(const penstock_config*, Value*)) const {
        Value value{};
        if (const char* problem = parse(node_, &value)) fail(problem);
        return value;
    }

    [[nodiscard]] std::vector<Config> children(std::int32_t kind, const char* problem) const {
        if (node_->kind != kind) fail(problem);
        std::vector<Config> all;
        all.reserve(node_->size);
        for (std::size_t i = 0; i < node_->size; ++i) {
            all.emplace_back(host_, host_->config_at(node_, i));
        }
        return all;
    }

    const penstock_host* host_;
    const penstock_config* node_;
};

}  // namespace penstock
