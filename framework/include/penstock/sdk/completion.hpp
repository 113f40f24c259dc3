#pragma once

#include <penstock/abi.h>

#include <penstock/sdk/context.hpp>
#include <stdexcept>
#include <utility>

namespace penstock {

/// The duty to finish one asynchronous call. Move it wherever the work goes; any thread may use
/// it, one at a time. Destroying it unfinished is a retry, so a record is never forgotten.
class Completion {
public:
    /// An empty one, as a moved-from one is.
    Completion() = default;
    Completion(Completion&& other) noexcept : state_{std::exchange(other.state_, {})} {}
    Completion& operator=(Completion&& other) noexcept {
        const Completion replaced{std::move(*this)};
        state_ = std::exchange(other.state_, {});
        return *this;
    }
    ~Completion() {
        if (pending()) drop();
    }

    /// Whether it has a call that is yet to be finished.
    [[nodiscard]] bool pending() const { return state_.record != nullptr; }

    /// Ends the call, and with it the life of the record. A second time it finishes nothing, and
    /// Penstock reports the mistake.
    void finish(const Outcome& outcome) {
        if (state_.host == nullptr) throw std::logic_error{"this Completion was moved from"};
        complete(outcome.raw());
    }

    [[nodiscard]] const Record& record() const {
        require_pending();
        return Record::from(state_.record);
    }

    /// When the pipeline's `timeout` ends. The key stays held until `finish`, even after that.
    [[nodiscard]] Deadline deadline() const {
        return Deadline{std::chrono::nanoseconds{state_.deadline_ns}};
    }

    /// Whether to give up: the deadline has passed, or the partition was taken away or moved.
    [[nodiscard]] bool cancelled() const {
        return !pending() || state_.host->cancelled(state_.record, state_.deadline_ns) != 0;
    }

    /// As `Context::emit`. Call it before `finish`.
    void emit(const Message& message) {
        require_pending();
        detail::lend(message, [&](const auto* raw) { state_.host->emit_async(&state_.raw, raw); });
    }

    /// For the SDK's own use: calls an asynchronous handler, and sees that the call ends.
    template <typename Handler>
    static void dispatch(Handler& handler, penstock_call& call) noexcept {
        Dispatch current{call.completion};
        Dispatch* const outer = std::exchange(dispatching, &current);
        try {
            handler.handle(Record::from(call.records[0]), Completion{call});
            if (current.dropped) call.host->complete(&current.raw, &dropped);
        } catch (...) {
            current.blame(call, detail::caught());
        }
        dispatching = outer;
    }

private:
    struct State {
        const penstock_host* host = nullptr;
        const penstock_record* record = nullptr;
        std::int64_t deadline_ns = 0;
        penstock_completion raw{};
    };

    /// The call of `handle` that this thread is in. An exception destroys the completion before
    /// it can be caught, so the ending is put off until its reason is known.
    struct Dispatch {
        penstock_completion raw;
        bool dropped = false;

        void blame(const penstock_call& call, const Outcome& outcome) {
            const penstock_outcome failure = outcome.raw();
            if (dropped) return call.host->complete(&raw, &failure);
            Log{call.host, call.pipeline}.error(
                "the handler threw after it had finished or passed on its Completion: ",
                outcome.reason());
        }
    };

    static constexpr char why_dropped[] =
        "the handler dropped its Completion without calling finish";
    static constexpr penstock_outcome dropped{
        PENSTOCK_RETRY, {why_dropped, sizeof why_dropped - 1}, 0};

    explicit Completion(const penstock_call& call)
        : state_{call.host, call.records[0], call.deadline_ns, call.completion} {}

    void require_pending() const {
        if (!pending()) throw std::logic_error{"this Completion was finished or moved from"};
    }

    void complete(const penstock_outcome& outcome) noexcept {
        state_.record = nullptr;
        state_.host->complete(&state_.raw, &outcome);
    }

    void drop() noexcept {
        const bool inside_its_call = dispatching != nullptr &&
                                     dispatching->raw.sink == state_.raw.sink &&
                                     dispatching->raw.ticket == state_.raw.ticket;
        if (inside_its_call) {
            *dispatching = {state_.raw, true};
        } else {
            complete(dropped);
        }
    }

    static inline thread_local Dispatch* dispatching = nullptr;
    State state_;
};

}  // namespace penstock
