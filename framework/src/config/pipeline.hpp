#pragma once

#include "config/keys.hpp"
#include "config/property.hpp"

namespace penstock::config {

/// Reads one pipeline, and adds it and its entries to the file's settings. `shared` holds the
/// properties of `kafka.properties` over those of `kafka.properties_file`.
void add_pipeline(const Node& node, const PropertySet& shared, FileDraft& file, Report& report);

/// Adds an entry for each of the keys that has a value.
void add_entries(const std::vector<Key>& keys, const Places& places, const std::string& prefix,
                 std::vector<Entry>& entries);

}  // namespace penstock::config
