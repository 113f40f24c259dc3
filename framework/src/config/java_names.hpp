#pragma once

#include <string_view>

/// What Penstock makes of property names that it does not hand to librdkafka as they are.
/// docs/migrating.md is tested against these lists.
namespace penstock::config {

struct Rename {
    std::string_view from;
    std::string_view to;
    /// librdkafka has `from` too, with another meaning: the one that is meant if both are given.
    bool is_ambiguous = false;
};

/// Java's names, and librdkafka's second names for one property.
inline constexpr Rename renames[] = {
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"receive.buffer.bytes", "socket.receive.buffer.bytes"},
    {"send.buffer.bytes", "socket.send.buffer.bytes"},
    {"request.timeout.ms", "socket.timeout.ms", true},
    {"metadata.max.age.ms", "topic.metadata.refresh.interval.ms", true},
    {"max.request.size", "message.max.bytes"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
    {"ssl.truststore.location", "ssl.ca.location"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"},
    {"sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"},
    {"sasl.oauthbearer.assertion.template.file", "sasl.oauthbearer.assertion.jwt.template.file"},
    {"metadata.broker.list", "bootstrap.servers"},
    {"sasl.mechanisms", "sasl.mechanism"},
    {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
    {"max.in.flight.requests.per.connection", "max.in.flight"},
    {"queue.buffering.max.ms", "linger.ms"},
    {"compression.codec", "compression.type"},
    {"delivery.timeout.ms", "message.timeout.ms"},
    {"auto.commit.enable", "enable.auto.commit"},
};

/// Properties that mean nothing outside the JVM. A name that ends in a dot covers all under it.
inline constexpr std::string_view java_only[] = {
    "auto.include.jmx.reporter",
    "auto.register.schemas",
    "basic.auth.",
    "bearer.auth.",
    "buffer.memory",
    "default.api.timeout.ms",
    "exclude.internal.topics",
    "interceptor.classes",
    "internal.leave.group.on.close",
    "internal.throw.on.fetch.stable.offset.unsupported",
    "key.deserializer",
    "key.deserializer.",
    "key.serializer",
    "max.block.ms",
    "metadata.max.idle.ms",
    "metric.reporters",
    "metrics.",
    "partitioner.",
    "sasl.client.callback.handler.class",
    "sasl.kerberos.ticket.",
    "sasl.login.",
    "sasl.oauthbearer.clock.skew.seconds",
    "sasl.oauthbearer.expected.",
    "sasl.oauthbearer.header.urlencode",
    "sasl.oauthbearer.jwks.",
    "sasl.oauthbearer.jwt.",
    "sasl.oauthbearer.scope.claim.name",
    "schema.registry.",
    "security.providers",
    "share.",
    "socket.connection.setup.timeout.max.ms",
    "specific.avro.reader",
    "spring.",
    "ssl.enabled.protocols",
    "ssl.engine.factory.class",
    "ssl.keymanager.algorithm",
    "ssl.keystore.type",
    "ssl.protocol",
    "ssl.provider",
    "ssl.secure.random.implementation",
    "ssl.trustmanager.algorithm",
    "ssl.truststore.password",
    "ssl.truststore.type",
    "transaction.two.phase.commit.enable",
    "use.latest.version",
    "value.deserializer",
    "value.deserializer.",
    "value.serializer",
};

/// Properties that the guarantees fix, so that a user's value is ignored.
inline constexpr std::string_view fixed_by_penstock[] = {
    "acks",
    "delivery.report.only.error",
    "enable.auto.offset.store",
    "enable.gapless.guarantee",
    "enable.idempotence",
    "enable.partition.eof",
    "message.send.max.retries",
    "offset.store.",
    "partitioner",
    "queue.buffering.backpressure.threshold",
    "queue.buffering.max.kbytes",
    "queue.buffering.max.messages",
    "queuing.strategy",
    "request.required.acks",
    "retries",
};

struct Refusal {
    std::string_view name;
    std::string_view why;
};

inline constexpr Refusal refusals[] = {
    {"transactional.id", "Penstock delivers at least once, and has no transactions; remove it"},
    {"config.providers", "use ${VAR} or ${file:PATH} in the YAML's properties instead"},
    {"plugin.library.paths", "an interceptor could drop or commit records unseen; remove it"},
    {"enabled_events", "Penstock serves the client's events itself; remove it"},
};

}  // namespace penstock::config
