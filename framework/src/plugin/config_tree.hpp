#pragma once

#include <penstock/abi.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

namespace penstock::plugin {

/// A handler's configuration as the ABI shows it, which remembers the parts that were read.
/// Safe on any thread.
class ConfigTree : public penstock_config {
public:
    /// `fallback_place` stands for a part that is not in the file.
    ConfigTree(const config::Node& node, std::string node_path, const std::string& fallback_place);
    ConfigTree(const ConfigTree&) = delete;
    ConfigTree& operator=(const ConfigTree&) = delete;

    /// One line for each key that nobody has read; or only for those that look like a key that was
    /// asked for in vain.
    [[nodiscard]] std::vector<std::string> unread(const std::string& plugin,
                                                  bool only_misspelt = false) const;

    /// Fills in the functions that read configuration.
    static void offer(penstock_host& host);

private:
    const penstock_config* read() const;
    const penstock_config* find(std::string_view name) const;

    std::string key_;
    std::string text_;
    std::string key_place_;
    std::string place_;
    std::string path_;
    std::vector<std::unique_ptr<ConfigTree>> children_;
    mutable std::atomic<bool> read_ = false;
    mutable std::mutex mutex_;
    /// Keys that were asked for, and are not in this map.
    mutable std::vector<std::string> missed_;
};

}  // namespace penstock::plugin
