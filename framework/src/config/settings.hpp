#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/control.hpp"
#include "core/options.hpp"

namespace penstock::config {

/// A fault in the configuration or in a plugin that it names: exit code 78. The message has one
/// line for each fault, with its place and remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// librdkafka's properties, under its own names.
using Properties = std::map<std::string, std::string>;

/// A part of the YAML, with aliases, merge keys and `${...}` already resolved.
struct Node {
    enum class Kind { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    /// Its key, if it is in a map.
    std::string key;
    std::string scalar;
    std::vector<Node> children;
    /// Where its key and its value stand, as `app.yaml:14:5`.
    std::string key_place;
    std::string place;
};

struct Handler {
    /// A built-in's name or, if it has a slash or ends in `.so`, an absolute path.
    std::string plugin;
    /// Where `plugin` stands.
    std::string place;
    Node config;
};

/// Partitions of one topic for a standalone consumer: those listed, or all.
struct Assignment {
    std::string topic;
    std::optional<std::vector<std::int32_t>> partitions;
};

struct Pipeline {
    std::string name;
    /// Absent only with `assign`.
    std::optional<std::string> group;

    /// Exactly one of these three is set. `pattern` must match a whole name.
    std::vector<std::string> topics;
    std::optional<std::string> pattern;
    std::vector<Assignment> assign;

    /// Where to start if nothing is committed. Absent for `error`.
    std::optional<core::Position> start_from = core::Position{};
    std::size_t consumers = 1;
    Handler handler;

    /// For the whole pipeline: its consumers divide the window and the rate limit. The plugin
    /// decides `shape`, and has defaults for the two numbers below: see `Plugin::settle`.
    core::Options options;
    std::optional<std::size_t> concurrency;
    std::optional<std::size_t> batch_records;
    core::Duration drain_timeout = std::chrono::seconds{10};

    /// Final and checked: brokers, group, assignor, security, and prefetch for one consumer. The
    /// Kafka layer adds only what the guarantees fix, such as `enable.auto.commit`.
    Properties consumer_properties;
    /// The same for the producer of dead letters and emitted records.
    Properties producer_properties;
    /// `max.poll.interval.ms`, half of which caps a revocation.
    core::Duration max_poll_interval = std::chrono::minutes{5};
    /// `max.poll.records`: the most that one pass takes from one partition's queue.
    std::optional<std::size_t> max_poll_records;

    [[nodiscard]] bool reads(const std::string& topic) const;
};

struct Listen {
    std::string host = "127.0.0.1";
    std::uint16_t port = 9464;
    /// The file gave no address.
    bool is_default = true;
};

struct Log {
    enum class Level { Debug, Info, Warn, Error };
    enum class Format { Text, Json };

    Level level = Level::Info;
    Format format = Format::Text;
};

/// One setting as it took effect, fit to show: a secret is hidden.
struct Entry {
    std::string name;
    std::string value;
    /// A place in a file, or `default`.
    std::string source;
};

/// A whole configuration, validated.
struct Settings {
    /// Relative paths start here.
    std::filesystem::path directory;
    std::vector<Pipeline> pipelines;
    /// Absent for `listen: off`.
    std::optional<Listen> listen = Listen{};
    /// False for a run that is no worker, and that commands must not take for one.
    bool control_socket = true;
    core::Duration shutdown_timeout = std::chrono::seconds{25};
    Log log;
    /// For the caller to log: what was ignored or changed, and what looks like a mistake.
    std::vector<std::string> notices;
    std::vector<std::string> warnings;
    /// For `validate --print`.
    std::vector<Entry> entries;
};

/// Both throw `Error`. `name` stands for the file in messages.
Settings load(const std::filesystem::path& file);
Settings parse(const std::string& yaml, const std::string& name,
               const std::filesystem::path& directory);

}  // namespace penstock::config
