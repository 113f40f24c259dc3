#include "plugin/crash_report.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <memory>
#include <mutex>
#include <string_view>

namespace penstock::plugin {
namespace {

/// Text that is built without allocating, as a signal handler must. What does not fit is left out.
class Line {
public:
    Line& operator<<(std::string_view text) {
        for (const char c : text) {
            // What is left needs no escaping, in text or in JSON.
            const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            if (size_ < text_.size()) text_[size_++] = plain ? c : '?';
        }
        return *this;
    }

    Line& operator<<(std::int64_t number) {
        std::array<char, 24> digits{};
        char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
        return *this << std::string_view{digits.begin(), end};
    }

    Line& operator<<(const penstock_plugin& plugin) {
        return *this << plugin.name << " " << plugin.version;
    }

    Line& operator<<(const penstock_record& record) {
        return *this << record.topic << "/" << record.partition << "@" << record.offset;
    }

    [[nodiscard]] std::string_view text() const { return {text_.data(), size_}; }

private:
    std::array<char, 1024> text_{};
    std::size_t size_ = 0;
};

struct Fatal {
    int number;
    const char* name;
    struct sigaction previous{};
};

std::array<Fatal, 6> fatal_signals{{{SIGSEGV, "SIGSEGV"},
                                    {SIGBUS, "SIGBUS"},
                                    {SIGFPE, "SIGFPE"},
                                    {SIGILL, "SIGILL"},
                                    {SIGTRAP, "SIGTRAP"},
                                    {SIGABRT, "SIGABRT"}}};
std::atomic<bool> installed = false;
bool as_json = false;
Line loaded;

/// A stack for the signal handler, which could not otherwise report a stack overflow.
class SignalStack {
public:
    SignalStack() {
        const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = size};
        sigaltstack(&stack, &previous_);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack() { sigaltstack(&previous_, nullptr); }

private:
    static constexpr std::size_t size = 64 << 10;

    // Left untouched, so that it takes no memory until it is needed.
    std::unique_ptr<char[]> memory_ = std::make_unique_for_overwrite<char[]>(size);
    stack_t previous_{};
};

Line describe(const Fatal& signal) {
    Line line;
    const InsidePlugin* inside = InsidePlugin::current();
    if (inside == nullptr) {
        return line << "crashed with " << signal.name
                    << " outside a handler's call; plugins loaded:" << loaded.text();
    }
    const penstock_call& call = inside->call();
    line << "plugin " << inside->plugin() << " crashed with " << signal.name;
    if (call.count == 1) return line << " on record " << *call.records[0];
    return line << " on a batch of " << static_cast<std::int64_t>(call.count) << " records, from "
                << *call.records[0] << " to " << *call.records[call.count - 1];
}

void print(std::string_view message) {
    const auto part = [](std::string_view text) {
        return iovec{const_cast<char*>(text.data()), text.size()};
    };
    const std::array parts{part(as_json ? R"({"level":"critical","message":")" : "critical: "),
                           part(message), part(as_json ? "\"}\n" : "\n")};
    [[maybe_unused]] const auto written = writev(STDERR_FILENO, parts.data(), parts.size());
}

void on_fatal_signal(int number) {
    for (const Fatal& signal : fatal_signals) {
        if (signal.number != number) continue;
        print(describe(signal).text());
        // The signal then takes its usual course: a core dump, or a sanitizer's report.
        sigaction(number, &signal.previous, nullptr);
        raise(number);
    }
}

}  // namespace

void install_crash_report(config::Log::Format format) {
    if (installed.exchange(true)) return;
    as_json = format == config::Log::Format::Json;
    struct sigaction action{};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    for (Fatal& signal : fatal_signals) sigaction(signal.number, &action, &signal.previous);
}

void note_loaded(const penstock_plugin& plugin) {
    static std::mutex mutex;
    const std::scoped_lock lock{mutex};
    loaded << (loaded.text().empty() ? " " : ", ") << plugin;
}

void InsidePlugin::prepare_thread() {
    prepared = true;
    if (!installed) return;
    thread_local const SignalStack stack;
}

}  // namespace penstock::plugin
