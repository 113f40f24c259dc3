#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <unistd.h>

#include <array>

#include "config/client.hpp"
#include "config/text.hpp"

namespace penstock::config {
namespace {

using std::chrono::milliseconds;

/// The defaults of both Java's client and librdkafka.
constexpr std::int64_t default_session_ms = 45'000;
constexpr std::int64_t default_heartbeat_ms = 3'000;
/// Members learn of a rebalance from a heartbeat, and a partition that moves waits for that.
constexpr std::int64_t our_heartbeat_ms = 500;

/// `auto.offset.reset`, under Java's or librdkafka's names.
std::optional<core::Position> reset_position(const std::string& value) {
    const auto word = absl::AsciiStrToLower(value);
    if (word == "earliest" || word == "smallest" || word == "beginning") return core::Position{};
    if (word == "latest" || word == "largest" || word == "end") {
        return core::Position{core::Position::Kind::End};
    }
    if (word == "none" || word == "error") return std::nullopt;
    std::string_view period = word;
    // Before the T of an ISO 8601 period, M is months, which Java refuses too.
    if (absl::ConsumePrefix(&period, "by_duration:p") && period.find('m') >= period.find('t')) {
        const auto age = parse_duration(absl::StrReplaceAll(period, {{"t", ""}}));
        const auto start = std::chrono::system_clock::now().time_since_epoch() - age;
        return core::Position{core::Position::Kind::Timestamp,
                              std::chrono::duration_cast<milliseconds>(start).count()};
    }
    throw Invalid{"must be earliest, latest, none, or by_duration: and a period such as PT1H"};
}

/// One pipeline's settings that may come from either a key or a property.
class Membership {
public:
    Membership(PipelineDraft& draft, PropertySet& properties, Report& report)
        : draft_{draft}, pipeline_{draft.pipeline}, properties_{properties}, report_{report} {}

    void settle() {
        settle_identity();
        stand_in("auto.offset.reset", "start_from",
                 [&](const auto& value) { pipeline_.start_from = reset_position(value); });
        settle_commit_timer();
        if (const auto* interval = properties_.find("max.poll.interval.ms")) {
            pipeline_.max_poll_interval = milliseconds{interval->number()};
        }
        const auto protocol = properties_.take("group.protocol");
        const bool wants_new = protocol && protocol->value == "consumer";
        if (draft_.places.contains("assign")) {
            settle_standalone();
        } else if (draft_.assignor.broker) {
            settle_new_protocol(draft_.places["assignor"]);
        } else if (wants_new) {
            settle_new_protocol(protocol->place);
        } else {
            settle_classic_protocol();
        }
    }

private:
    /// Removes a property, and reads it in place of `key` unless the YAML gave that.
    template <typename Read>
    void stand_in(std::string_view name, const std::string& key, const Read& read) {
        const auto property = properties_.take(name);
        if (!property || !draft_.places.emplace(key, property->place).second) return;
        report_.attempt(property->place, property->name, [&] { read(property->value); });
    }

    void stand_in_field(std::string_view name, const std::string& key, const Field& field) {
        stand_in(name, key, [&](const auto& value) {
            field.read({.kind = Node::Kind::Scalar, .scalar = value});
        });
    }

    void set_from(const std::string& key, const std::string& name, std::string value) {
        const auto place = draft_.places.find(key);
        properties_.set(name, std::move(value),
                        place == draft_.places.end() ? "default" : place->second);
    }

    void settle_identity() {
        stand_in_field("bootstrap.servers", "kafka.brokers", brokers_field(draft_.brokers));
        set_from("kafka.brokers", "bootstrap.servers", absl::StrJoin(draft_.brokers, ","));
        stand_in_field("group.id", "group", text_field(pipeline_.group));
        if (pipeline_.group) set_from("group", "group.id", *pipeline_.group);
        pipeline_.options.commit.enabled = pipeline_.group.has_value();

        std::array<char, 256> host{};
        gethostname(host.data(), host.size() - 1);
        properties_.set_default("client.id",
                                absl::StrCat("penstock-", pipeline_.name, "-", host.data()));
    }

    void settle_commit_timer() {
        const auto automatic = properties_.take("enable.auto.commit");
        if (automatic && absl::StrContains("fF0", automatic->value.front())) {
            properties_.take("auto.commit.interval.ms");
            report_.notice(automatic->place,
                           "enable.auto.commit=false: Penstock still commits, and only what is "
                           "finished; the `commit` key says when");
        }
        stand_in("auto.commit.interval.ms", "commit.interval", [&](const auto& value) {
            const auto interval = std::max<std::int64_t>(Property{.value = value}.number(), 1);
            pipeline_.options.commit.interval = milliseconds{interval};
        });
    }

    void settle_standalone() {
        if (draft_.places.contains("assignor")) {
            report_.error(draft_.places["assignor"],
                          "assignor has no effect with assign, which joins no group; remove one");
        }
        draft_.assignor.client.clear();
        for (const auto* name : {"partition.assignment.strategy", "group.remote.assignor",
                                 "group.instance.id", "heartbeat.interval.ms"}) {
            properties_.take(name);
        }
        check_timers();
    }

    void settle_classic_protocol() {
        const auto remote = properties_.take("group.remote.assignor");
        if (remote && !draft_.places.contains("assignor")) {
            report_.error(remote->place, "group.remote.assignor needs group.protocol=consumer");
        }
        stand_in("partition.assignment.strategy", "assignor", [&](const auto& value) {
            draft_.assignor.client = client_assignors(split_list(value));
            if (!are_javas_default_assignors(split_list(value))) return;
            report_.notice(draft_.places["assignor"],
                           "Java's default pair of assignors becomes cooperative-sticky, which "
                           "Java members with that pair accept");
        });
        set_from("assignor", "partition.assignment.strategy",
                 absl::StrJoin(draft_.assignor.client, ","));
        check_timers();
    }

    void settle_new_protocol(const std::string& place) {
        auto& assignor = draft_.assignor;
        const auto strategy = properties_.take("partition.assignment.strategy");
        if (!assignor.broker && draft_.places.contains("assignor")) {
            report_.error(
                draft_.places["assignor"],
                absl::StrCat("this assignor runs in the client, but group.protocol at ", place,
                             " is consumer; use {broker: uniform}, {broker: "
                             "range}, or group.protocol=classic"));
        } else if (strategy && !assignor.broker) {
            set_by_broker(*strategy, are_javas_default_assignors(split_list(strategy->value)),
                          "`assignor: {broker: NAME}`");
        }
        stand_in("group.remote.assignor", "assignor",
                 [&](const auto& value) { assignor.broker = value; });
        assignor.client.clear();
        properties_.set("group.protocol", "consumer", place);
        if (assignor.broker) set_from("assignor", "group.remote.assignor", *assignor.broker);
        for (const auto& [name, usual] :
             {std::pair{"session.timeout.ms", default_session_ms},
              std::pair{"heartbeat.interval.ms", default_heartbeat_ms}}) {
            if (const auto timer = properties_.take(name)) {
                set_by_broker(*timer, timer->number() == usual,
                              absl::StrCat("the broker's group.consumer.", name));
            }
        }
    }

    /// A file that only spells out Java's default is not contradicting itself.
    void set_by_broker(const Property& property, bool is_default, std::string_view instead) {
        const auto text = absl::StrCat(property.name, " has no effect under the consumer protocol ",
                                       "(KIP-848); remove it, and use ", instead);
        is_default ? report_.notice(property.place, text) : report_.error(property.place, text);
    }

    void check_timers() {
        const auto* session = properties_.find("session.timeout.ms");
        const auto* poll = properties_.find("max.poll.interval.ms");
        auto session_ms = session ? session->number() : default_session_ms;
        if (poll && poll->number() < session_ms) {
            if (session && session_ms != default_session_ms) {
                report_.error(poll->place, absl::StrCat("max.poll.interval.ms must be at least "
                                                        "session.timeout.ms, which is ",
                                                        session_ms));
                return;
            }
            session_ms = poll->number();
            properties_.set("session.timeout.ms", poll->value, poll->place);
            report_.notice(poll->place,
                           "session.timeout.ms is lowered to max.poll.interval.ms, "
                           "which it may not pass");
        }
        check_heartbeat(session_ms);
    }

    void check_heartbeat(std::int64_t session_ms) {
        const auto* heartbeat = properties_.find("heartbeat.interval.ms");
        if (!heartbeat) {
            const auto interval = std::clamp<std::int64_t>(session_ms / 3, 1, our_heartbeat_ms);
            properties_.set("heartbeat.interval.ms", absl::StrCat(interval));
            return;
        }
        const auto versus = absl::StrCat("session.timeout.ms (", session_ms, ")");
        const auto remedy = absl::StrCat("; use ", session_ms / 3, " or less");
        if (heartbeat->number() >= session_ms) {
            report_.error(heartbeat->place,
                          absl::StrCat("heartbeat.interval.ms must be below ", versus,
                                       ", or the member is evicted between heartbeats", remedy));
        } else if (heartbeat->number() > session_ms / 3) {
            report_.warning(heartbeat->place,
                            absl::StrCat("heartbeat.interval.ms is above a third of ", versus,
                                         ", so a late heartbeat can evict the member", remedy));
        }
    }

    PipelineDraft& draft_;
    Pipeline& pipeline_;
    PropertySet& properties_;
    Report& report_;
};

}  // namespace

void settle_membership(PipelineDraft& draft, PropertySet& properties, Report& report) {
    Membership{draft, properties, report}.settle();
}

}  // namespace penstock::config
