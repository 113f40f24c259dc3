#pragma once

#include "config/keys.hpp"
#include "config/property.hpp"

/// The steps from a pipeline's merged properties to those that its Kafka clients get.
namespace penstock::config {

/// Lets properties stand in for keys that the YAML leaves out, and gives the client those it has:
/// brokers, group, assignor, starting position and commit timer.
void settle_membership(PipelineDraft& draft, PropertySet& properties, Report& report);

/// Keeps what the client fetches ahead within the pipeline's memory bound.
void settle_fetching(Pipeline& pipeline, PropertySet& properties, Report& report);

/// Checks that the TLS and SASL settings make a whole, and finds the files that they name.
void settle_security(PropertySet& properties, Report& report);

}  // namespace penstock::config
