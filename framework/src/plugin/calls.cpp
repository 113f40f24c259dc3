#include "plugin/calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "plugin/bytes.hpp"
#include "plugin/crash_report.hpp"
#include "plugin/host.hpp"

namespace penstock::plugin {
namespace {

using core::Verdict;

/// A call as the plugin sees it, with the way back to the core's.
struct OpenCall : penstock_call {
    core::Call* inner = nullptr;
    /// The plugin named a record that is not in the call, so its result cannot be trusted.
    bool misused = false;
};

OpenCall& opened(penstock_call* call) { return *static_cast<OpenCall*>(call); }

/// Capped, so that adding it to a time cannot overflow.
core::Duration wait_of(std::int64_t milliseconds) {
    using std::chrono::hours;
    return std::clamp<std::chrono::milliseconds>(std::chrono::milliseconds{milliseconds}, hours{0},
                                                 hours{24});
}

/// The verdict for a code other than done. Sees that `reason` says something.
Verdict failure(penstock_code code, std::string& reason) {
    if (code < PENSTOCK_RETRY || code > PENSTOCK_REJECT) {
        reason = fmt::format("the handler returned the unknown result code {}", code);
        return Verdict::Retry;
    }
    if (reason.empty()) reason = "the handler gave no reason";
    if (code == PENSTOCK_UNAVAILABLE) return Verdict::Unavailable;
    return code == PENSTOCK_REJECT ? Verdict::Reject : Verdict::Retry;
}

void apply(const penstock_outcome& outcome, core::Result& result) {
    result.verdict = Verdict::Done;
    if (outcome.code == PENSTOCK_DONE) return;
    core::Report& report = result.details();
    report.reason = view(outcome.reason);
    report.retry_after = wait_of(outcome.retry_after_ms);
    result.verdict = failure(outcome.code, report.reason);
}

core::Result* result_at(penstock_call* raw, std::size_t index) {
    OpenCall& call = opened(raw);
    if (index < call.inner->results.size()) return &call.inner->results[index];
    call.misused = true;
    return nullptr;
}

void emit_async(penstock_completion* completion, const penstock_message* message) {
    if (completion->emitted == nullptr) completion->emitted = new core::Report;
    static_cast<core::Report*>(completion->emitted)->emitted.push_back(copy(*message));
}

/// The place for the call's result, if this thread is still inside that call and it has none yet.
core::Result* result_within(const core::Completions* sink, core::Ticket ticket) {
    const InsidePlugin* inside = InsidePlugin::current();
    if (inside == nullptr) return nullptr;
    const core::Call& call = *static_cast<const OpenCall&>(inside->call()).inner;
    const bool same = call.completions == sink && call.ticket == ticket;
    return same && call.results[0].verdict == Verdict::None ? call.results.data() : nullptr;
}

void complete(penstock_completion* completion, const penstock_outcome* outcome) {
    core::Result result;
    result.report.reset(static_cast<core::Report*>(std::exchange(completion->emitted, nullptr)));
    apply(*outcome, result);
    auto* sink = static_cast<core::Completions*>(completion->sink);
    // No call has ticket 0, so a second completion cannot pass for the first by the shorter way.
    const core::Ticket ticket = std::exchange(completion->ticket, 0);
    if (core::Result* own = result_within(sink, ticket)) {
        *own = std::move(result);
    } else {
        sink->complete(ticket, std::move(result));
    }
}

/// One instance of a plugin. The ABI's view of a call is kept and refilled, not built each time.
class Instance : public core::Handler {
public:
    Instance(const penstock_plugin& plugin, penstock_pipeline& pipeline, void* instance)
        : plugin_{plugin}, instance_{instance} {
        call_.host = &host();
        call_.pipeline = &pipeline;
    }
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance() override {
        if (plugin_.destroy != nullptr) plugin_.destroy(instance_);
    }

protected:
    void open(core::Call& call) {
        call_.inner = &call;
        call_.records = call.records.data();
        call_.count = call.records.size();
        call_.deadline_ns = core::Duration{call.deadline.time_since_epoch()}.count();
    }

    const penstock_plugin& plugin_;
    void* instance_;
    OpenCall call_{};
};

class Blocking final : public Instance {
public:
    using Instance::Instance;

    Verdict handle(core::Call& call) noexcept override try {
        open(call);
        const InsidePlugin inside{plugin_, call_};
        const penstock_code code = plugin_.handle(instance_, &call_);
        if (code == PENSTOCK_DONE && !call_.misused) [[likely]]
            return Verdict::Done;
        return failed(call, code);
    } catch (...) {
        call.reason = "the handler let an exception cross the C interface";
        return Verdict::Retry;
    }

private:
    [[gnu::noinline]] Verdict failed(core::Call& call, penstock_code code) {
        if (!std::exchange(call_.misused, false)) return failure(code, call.reason);
        for (auto& result : call.results) result = {};
        call.reason = "the handler gave an index that is outside its batch";
        return Verdict::Retry;
    }
};

class Asynchronous final : public Instance {
public:
    using Instance::Instance;

    Verdict handle(core::Call& call) noexcept override {
        open(call);
        call_.completion = {call.completions, call.ticket, nullptr};
        const InsidePlugin inside{plugin_, call_};
        plugin_.handle_async(instance_, &call_);
        return Verdict::Pending;
    }
};

}  // namespace

std::unique_ptr<core::Handler> adapt(const penstock_plugin& plugin, penstock_pipeline& pipeline,
                                     void* instance) {
    if (plugin.shape == PENSTOCK_ASYNC) {
        return std::make_unique<Asynchronous>(plugin, pipeline, instance);
    }
    return std::make_unique<Blocking>(plugin, pipeline, instance);
}

void offer_calls(penstock_host& table) {
    table.explain = [](penstock_call* call, penstock_bytes reason, std::int64_t retry_after_ms) {
        opened(call).inner->reason = view(reason);
        opened(call).inner->retry_after = wait_of(retry_after_ms);
    };
    table.fail = [](penstock_call* call, std::size_t index, const penstock_outcome* outcome) {
        if (auto* result = result_at(call, index)) apply(*outcome, *result);
    };
    table.emit = [](penstock_call* call, std::size_t index, const penstock_message* message) {
        if (auto* result = result_at(call, index)) {
            result->details().emitted.push_back(copy(*message));
        }
    };
    table.cancelled = [](const penstock_record* record, std::int64_t deadline_ns) {
        const core::Time deadline{core::Duration{deadline_ns}};
        return core::abandoned(*record) || std::chrono::steady_clock::now() >= deadline ? 1 : 0;
    };
    table.emit_async = emit_async;
    table.complete = complete;
}

}  // namespace penstock::plugin
