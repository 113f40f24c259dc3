#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/field.hpp"
#include "config/kafka_fields.hpp"
#include "config/settings.hpp"

namespace penstock::config {

/// One key of the YAML. Parsing, `validate --print`, the JSON Schema and the reference all come
/// from the two lists below.
struct Key {
    /// With a dot for each level, as `retry.backoff`.
    std::string_view path;
    Field field;
    std::string_view description;
};

/// Where each key that was given stands, by its path.
using Places = std::map<std::string, std::string, std::less<>>;

/// The file's own keys as read, before its pipelines are.
struct FileDraft {
    Settings settings;
    std::vector<std::string> brokers;
    std::string properties_file;
    const Node* properties = nullptr;
    const Node* pipelines = nullptr;
    Places places;
};

/// A pipeline's keys as read, before Kafka properties fill in what they leave open.
struct PipelineDraft {
    Pipeline pipeline;
    /// Of its name.
    std::string place;
    std::vector<std::string> brokers;
    Assignor assignor;
    core::DeadLetterOptions dead_letter;
    const Node* properties = nullptr;
    const Node* handler_config = nullptr;
    Places places;
};

/// The keys refer to the draft, which must outlive them.
std::vector<Key> keys_of(FileDraft& draft);
std::vector<Key> keys_of(PipelineDraft& draft);

/// Reads a map into its keys' variables, and reports whatever in it is not one of them.
Places read_keys(const Node& map, const std::vector<Key>& keys, Report& report);

}  // namespace penstock::config
