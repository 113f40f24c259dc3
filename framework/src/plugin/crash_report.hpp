#pragma once

#include <penstock/abi.h>

#include "config/settings.hpp"

namespace penstock::plugin {

/// From now on, a fatal signal first writes a line to standard error that names the plugin and the
/// record, though never its key or value. For programs that own their signals. Call it once,
/// before any handler runs.
void install_crash_report(config::Log::Format format = config::Log::Format::Text);

/// Lets a crash outside any call, as on a plugin's own thread, name the plugins that are loaded.
void note_loaded(const penstock_plugin& plugin);

/// Marks this thread as running a plugin's call, for the crash report.
class InsidePlugin {
public:
    InsidePlugin(const penstock_plugin& plugin, const penstock_call& call)
        : plugin_{plugin}, call_{call} {
        if (!prepared) [[unlikely]]
            prepare_thread();
        running = this;
    }
    InsidePlugin(const InsidePlugin&) = delete;
    InsidePlugin& operator=(const InsidePlugin&) = delete;
    ~InsidePlugin() { running = nullptr; }

    /// The call that this thread is in, if any.
    static const InsidePlugin* current() { return running; }
    [[nodiscard]] const penstock_plugin& plugin() const { return plugin_; }
    [[nodiscard]] const penstock_call& call() const { return call_; }

private:
    static void prepare_thread();

    // This model makes an access one instruction, even in a library, and safe in a signal handler.
    [[gnu::tls_model("initial-exec")]] static inline thread_local const InsidePlugin* running{};
    [[gnu::tls_model("initial-exec")]] static inline thread_local bool prepared = false;

    const penstock_plugin& plugin_;
    const penstock_call& call_;
};

}  // namespace penstock::plugin
