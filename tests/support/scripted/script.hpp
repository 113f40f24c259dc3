// The language of the scripted plugin. A record's value is a list of words, up to any `|`. The
// plugin acts on its own `script` setting and then on those words, and reports done if none fails.
//
//   sleep=MS         wait
//   gate=NAME        wait until the file NAME exists in the `gates` folder
//   await-cancel     wait until the call is cancelled
//   until=NAME       skip the remaining words if that file exists
//   times=N          skip the remaining words after attempt N
//   retry, reject, unavailable[=MS], unknown-code, throw, throw-int, crash
//   poison           reject; first in a value, it makes a batch handler reject the whole batch
//   drop, twice      an asynchronous handler drops its completion, or finishes it twice
//   emit=TOPIC       emit the record's key and value
//   pause=P, resume=P, seek=OFFSET, commit, stop
//                    use the control handle, on partition P or the record's own
//   open=NAME        make the file NAME, so that `until=NAME open=NAME ...` acts only once
#pragma once

#include <chrono>
#include <optional>
#include <penstock/plugin.hpp>
#include <string>
#include <string_view>

#include "support/scripted/journal.hpp"

namespace penstock::scripted {

using Clock = std::chrono::steady_clock;

/// What every call of one pipeline shares. Its keys are `journal`, `gates` and `script`; and
/// `ordering`, which tells a batch handler which records wait behind one that failed.
struct Stage {
    explicit Stage(Setup& setup);

    Journal journal;
    std::string gates;
    std::string script;
    std::string ordering;
    Control control;
};

/// One record's way through its script. It never blocks, so all shapes of handler can drive it.
class Performance {
public:
    Performance(Stage& stage, const Record& record, std::size_t batch_size = 1);

    /// The outcome, or nothing if it must be called again at `wake_at`. Throws if told to.
    std::optional<Outcome> advance(bool cancelled);

    Clock::time_point wake_at;
    std::optional<Message> emitted;
    /// How often an asynchronous handler is to finish the call.
    int completions = 1;

private:
    enum class Step { Next, Wait, End };

    Step act(std::string_view word, std::string_view argument, bool cancelled);
    Step fail(std::string_view word, std::string_view argument);
    bool command(std::string_view word, std::string_view argument);
    Step wait_unless(bool ready);
    [[nodiscard]] std::string gate(std::string_view name) const;
    void close(bool succeeded);

    Stage& stage_;
    const Record& record_;
    Entry* entry_;
    std::string words_;
    std::size_t next_ = 0;
    bool sleeping_ = false;
    Outcome outcome_ = done();
};

}  // namespace penstock::scripted
