#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "kafka/producer.hpp"
#include "runtime/inbox.hpp"
#include "runtime/membership.hpp"
#include "runtime/navigator.hpp"
#include "runtime/worker_pool.hpp"

namespace penstock::runtime {

/// One consumer: its engine, its Kafka clients, and the loop that carries events between them.
///
/// Nothing in the loop waits for a broker, a handler or a hook, so none of them can get the
/// consumer evicted from its group. `run` is the polling thread; the members above it are safe on
/// any.
class Poller final : core::Port {
public:
    /// When a stop gives up on each of its steps.
    struct Deadlines {
        core::Engine::Deadlines handover;
        core::Time leave;
    };

    /// How `run` ended.
    struct Exit {
        /// No fatal error, and the last commit was confirmed.
        bool clean = false;
        /// A hook may still be running, or about to.
        bool in_plugin = true;
        /// Whether the poller can be destroyed without waiting for a broker or a hook.
        bool disposable = false;
    };

    /// `failed` is called, once, if the consumer cannot go on. Throws `config::Error`.
    Poller(const Commons& commons, std::size_t index, WorkerPool& pool,
           std::function<void()> failed);

    void submit(Request request) { requests_.post(std::move(request)); }
    void stop(Deadlines deadlines) { stops_.post(deadlines); }
    [[nodiscard]] std::shared_ptr<const core::Snapshot> snapshot() const;

    /// Returns some time after `stop`.
    Exit run();

private:
    void run(core::Job& job) override;
    void commit(std::span<const core::Commit> commits) override { consumer_.commit(commits); }
    void produce(const core::Message& message, core::Record& cause) override;
    void refetch(core::Partition& partition) override { reader_.refetch(partition); }
    void report(core::Incident incident, const core::Record* record) override {
        log_.report(incident, record);
    }

    core::Time pass(core::Time time);
    void hear_consumer();
    void hear_producer();
    void keep_house(core::Time time);
    [[nodiscard]] bool running_errands() const;

    WorkerPool& pool_;
    std::function<void()> failed_;
    const core::Options options_;
    Doorbell doorbell_;
    Inbox inbox_{doorbell_};
    Mailbox<Request> requests_{doorbell_};
    Mailbox<Deadlines> stops_{doorbell_};
    Flag consumer_news_{doorbell_};
    Flag producer_news_{doorbell_};
    ConsumerLog log_;
    core::Engine engine_;
    kafka::Consumer consumer_;
    kafka::Producer producer_;
    const Station station_;
    Reader reader_;
    Survey survey_{station_, reader_};
    Membership membership_{station_, reader_, survey_};
    Navigator navigator_{station_, reader_};
    std::optional<Deadlines> stopping_;
    core::Time next_housekeeping_;
    mutable std::mutex snapshot_mutex_;
    std::shared_ptr<const core::Snapshot> snapshot_;
};

}  // namespace penstock::runtime
