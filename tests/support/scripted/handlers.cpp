#include "support/scripted/handlers.hpp"

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "support/scripted/script.hpp"

namespace penstock::scripted {
namespace {

Outcome perform(Performance& performance, const Context& context) {
    for (bool cancelled = false;; cancelled = context.cancelled()) {
        if (auto outcome = performance.advance(cancelled)) return *outcome;
        std::this_thread::sleep_until(performance.wake_at);
    }
}

template <typename SharedStage>
class Single {
public:
    using Shared = SharedStage;

    explicit Single(Shared& stage) : stage_{stage} {}

    Outcome handle(const Record& record, Context& context) {
        Performance performance{stage_, record};
        auto outcome = perform(performance, context);
        if (performance.emitted) context.emit(*performance.emitted);
        return outcome;
    }

private:
    Stage& stage_;
};

class HookedStage : public Stage {
public:
    explicit HookedStage(Setup& setup)
        : Stage{setup}, log_{setup.resolve(setup.config().string("hooks", "hooks"))} {
        if (setup.config().has("start_at")) start_at_ = setup.config().integer("start_at");
    }

    void on_assigned(std::span<Assigned> partitions) {
        for (auto& partition : partitions) {
            note("assigned", partition) << ' ' << partition.committed.value_or(-1) << '\n';
            partition.start = start_at_;
        }
    }
    void on_revoked(std::span<const Partition> partitions) {
        for (const auto& partition : partitions) note("revoked", partition) << '\n';
    }
    void on_lost(std::span<const Partition> partitions) {
        for (const auto& partition : partitions) note("lost", partition) << '\n';
    }

private:
    std::ostream& note(const char* event, const Partition& id) {
        return log_ << std::unitbuf << event << ' ' << id.topic << ' ' << id.partition;
    }

    std::ofstream log_;
    std::optional<std::int64_t> start_at_;
};

class Batched {
public:
    using Shared = Stage;

    explicit Batched(Stage& stage) : stage_{stage} {}

    Outcome handle(Batch& records, Context& context) {
        const auto poison = [](const Record& record) {
            return record.value().starts_with("poison");
        };
        if (std::any_of(records.begin(), records.end(), poison)) {
            // The first record stands for the call, as no other may start ahead of it.
            if (auto* entry = stage_.journal.open(records[0].raw(), records.size()))
                entry->close(false);
            return reject("scripted rejection");
        }
        failed_.clear();
        for (std::size_t index = 0; index < records.size(); ++index) one(records, index, context);
        return done();
    }

private:
    void one(Batch& records, std::size_t index, const Context& context) {
        const Record& record = records[index];
        const bool by_key = stage_.ordering == "key";
        const std::pair lane{record.partition(), by_key ? record.key() : ""};
        const bool ordered = by_key ? record.has_key() : stage_.ordering == "partition";
        if (ordered && failed_.contains(lane)) return;
        // The journal shows each record as a call of its own, so one that began after it was
        // cancelled would look like a call that Penstock had started too late.
        if (index > 0 && records.cancelled(index)) return records.fail(index, retry("cancelled"));
        Performance performance{stage_, record, records.size()};
        const auto outcome = perform(performance, context);
        if (performance.emitted) records.emit(index, *performance.emitted);
        if (outcome.is_done()) return;
        records.fail(index, outcome);
        failed_.insert(lane);
    }

    Stage& stage_;
    std::set<std::pair<std::int32_t, std::string_view>> failed_;
};

struct AsyncCall {
    Performance performance;
    Completion completion;

    /// Whether the call has ended.
    bool advance() {
        const auto outcome = performance.advance(completion.cancelled());
        if (!outcome) return false;
        if (performance.emitted) completion.emit(*performance.emitted);
        for (int i = 0; i < performance.completions; ++i) completion.finish(*outcome);
        return true;
    }
};

/// Carries on every call that has to wait, on one thread of its own.
class AsyncStage : public Stage {
public:
    using Stage::Stage;

    void resume_later(std::unique_ptr<AsyncCall> call) {
        const std::scoped_lock lock{mutex_};
        const auto when = call->performance.wake_at;
        waiting_.emplace(when, std::move(call));
        changed_.notify_one();
    }

private:
    std::unique_ptr<AsyncCall> next_due(const std::stop_token& stop) {
        std::unique_lock lock{mutex_};
        while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); }) &&
               !stop.stop_requested()) {
            const auto due = waiting_.begin()->first;
            if (due <= Clock::now()) return std::move(waiting_.extract(waiting_.begin()).mapped());
            changed_.wait_until(lock, stop, due, [&] { return waiting_.begin()->first < due; });
        }
        return nullptr;
    }

    void run(const std::stop_token& stop) {
        while (auto call = next_due(stop)) {
            if (!call->advance()) resume_later(std::move(call));
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::multimap<Clock::time_point, std::unique_ptr<AsyncCall>> waiting_;
    std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

/// A script may throw only before its first wait, while it is still inside `handle`.
class Async {
public:
    using Shared = AsyncStage;

    explicit Async(AsyncStage& stage) : stage_{stage} {}

    void handle(const Record& record, Completion completion) {
        auto call = std::make_unique<AsyncCall>(Performance{stage_, record}, std::move(completion));
        if (!call->advance()) stage_.resume_later(std::move(call));
    }

private:
    AsyncStage& stage_;
};

}  // namespace

const penstock_plugin single = describe<Single<Stage>>("scripted", "1.0.0");
const penstock_plugin batch = describe<Batched>("scripted", "1.0.0");
const penstock_plugin async = describe<Async>("scripted", "1.0.0");
const penstock_plugin hooked = describe<Single<HookedStage>>("scripted", "1.0.0");

}  // namespace penstock::scripted
