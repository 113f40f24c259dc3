#include "runtime/poller.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <random>

#include "core/prefetch_budget.hpp"

namespace penstock::runtime {
namespace {

constexpr core::Duration housekeeping_interval = std::chrono::milliseconds{100};

/// One consumer's part of what the pipeline may use. Workers are shared, and need no dividing.
core::Options part_of(const config::Pipeline& settings) {
    const auto part = [&](std::size_t whole) {
        return std::max<std::size_t>(whole / settings.consumers, 1);
    };
    core::Options options = settings.options;
    options.window = {part(options.window.records), part(options.window.bytes)};
    if (options.shape == core::Shape::Async) options.concurrency = part(options.concurrency);
    if (options.rate_limit) *options.rate_limit /= static_cast<double>(settings.consumers);
    options.group = settings.group.value_or("");
    options.commit.enabled = settings.group.has_value();
    return options;
}

kafka::Properties properties_of(const config::Pipeline& settings, std::size_t index) {
    kafka::Properties properties = settings.consumer_properties;
    // With the same id, static members would fence each other.
    if (const auto id = properties.find("group.instance.id");
        id != properties.end() && settings.consumers > 1) {
        id->second += "-" + std::to_string(index);
    }
    return properties;
}

std::shared_ptr<spdlog::logger> logger_of(const config::Pipeline& settings, std::size_t index) {
    return spdlog::default_logger()->clone(
        settings.consumers > 1 ? fmt::format("{}#{}", settings.name, index) : settings.name);
}

}  // namespace

Poller::Poller(const Commons& commons, std::size_t index, WorkerPool& pool,
               std::function<void()> failed)
    : pool_{pool},
      failed_{std::move(failed)},
      options_{part_of(commons.settings)},
      log_{logger_of(commons.settings, index), options_},
      engine_{options_, *this, inbox_, std::random_device{}()},
      consumer_{properties_of(commons.settings, index), *log_, consumer_news_},
      // The engine starts no call while half a window is unanswered; the rest is for those running.
      producer_{commons.settings.producer_properties,
                std::max<std::size_t>(options_.window.bytes * 2, 16 << 20), *log_, producer_news_},
      station_{commons, index, doorbell_, log_, consumer_, engine_},
      reader_{station_, core::prefetch_budget(options_.window)} {
    if (commons.run.paused) engine_.execute({.kind = core::Command::Kind::Pause});
}

std::shared_ptr<const core::Snapshot> Poller::snapshot() const {
    const std::lock_guard lock{snapshot_mutex_};
    return snapshot_;
}

Poller::Exit Poller::run() {
    pthread_setname_np(pthread_self(), "penstock-poll");
    while (true) {
        const core::Time time = now();
        const core::Time wake_at = pass(time);
        // Only a hook can outlast the deadline for leaving.
        if (membership_.left() || (stopping_ && stopping_->leave <= time)) break;
        if (wake_at > time) doorbell_.wait_until(wake_at);
    }
    navigator_.dismiss();
    keep_house(now());
    // With a commit unanswered the coordinator is away, and leaving would wait for both.
    const bool closed =
        !engine_.commit_in_flight() &&
        consumer_.close(std::min(stopping_->leave, now() + std::chrono::seconds{3}));
    // A routine look-up is over in a moment, unless the brokers are away.
    const core::Time patience = std::min(stopping_->leave, now() + std::chrono::milliseconds{500});
    while (closed && running_errands() && now() < patience) doorbell_.wait_until(patience);
    return {.clean = membership_.left_cleanly() && !log_.given_up(),
            .in_plugin = membership_.running(),
            .disposable = closed && !running_errands()};
}

/// Returns when the next pass is due.
core::Time Poller::pass(core::Time time) {
    engine_.set_time(time);
    inbox_.deliver(engine_);
    if (producer_news_.take()) hear_producer();
    if (consumer_news_.take()) hear_consumer();
    for (Request& request : requests_.take()) navigator_.submit(std::move(request));
    for (const Deadlines& deadlines : stops_.take()) {
        if (!stopping_) membership_.leave((stopping_ = deadlines)->handover);
    }
    if (next_housekeeping_ <= time) keep_house(time);

    survey_.step(time);
    membership_.step(time);
    navigator_.step(time, membership_.rebalancing());
    const bool more = reader_.read(time);
    const core::Time engine_at = engine_.step();
    membership_.take_released();
    const core::Time reader_at = reader_.tend(time, membership_.rebalancing());

    if (log_.given_up() && failed_) std::exchange(failed_, nullptr)();
    const bool look_again = inbox_.await_jobs(engine_.awaits_jobs());
    return more || look_again ? time : std::min({engine_at, reader_at, next_housekeeping_});
}

void Poller::run(core::Job& job) {
    inbox_.job_queued(engine_.spare_jobs());
    pool_.submit(job, inbox_);
}

void Poller::produce(const core::Message& message, core::Record& cause) {
    producer_.send(message, &cause);
}

void Poller::hear_consumer() {
    while (auto news = consumer_.poll()) {
        if (auto* rebalance = std::get_if<kafka::Rebalance>(&*news)) {
            membership_.rebalance(std::move(*rebalance));
        } else if (const auto* answer = std::get_if<core::CommitAnswer>(&*news)) {
            log_.report(*answer);
            engine_.commit_answered(*answer);
        } else {
            log_.report(std::get<kafka::Complaint>(*news));
        }
    }
}

void Poller::hear_producer() {
    while (auto news = producer_.poll()) {
        if (auto* delivery = std::get_if<kafka::Delivery>(&*news)) {
            engine_.delivered(*delivery->cause, std::move(delivery->result));
        } else {
            log_.report(std::get<kafka::Complaint>(*news));
        }
    }
}

void Poller::keep_house(core::Time time) {
    next_housekeeping_ = time + housekeeping_interval;
    hear_consumer();
    membership_.keep_house(time);
    survey_.note_watermarks();
    if (station_.finish_line != nullptr) {
        for (const core::Partition* partition : engine_.owned()) {
            station_.finish_line->progress(partition->id, partition->tracker.commit_point());
        }
    }
    engine_.totals().fetched_bytes = consumer_.fetched_bytes();
    auto snapshot = std::make_shared<core::Snapshot>(engine_.snapshot());
    membership_.describe(*snapshot);
    log_.describe(*snapshot);
    const std::lock_guard lock{snapshot_mutex_};
    snapshot_ = std::move(snapshot);
}

bool Poller::running_errands() const {
    return survey_.running() || membership_.running() || navigator_.running();
}

}  // namespace penstock::runtime
