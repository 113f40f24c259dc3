#pragma once

#include <penstock/abi.h>

#include <atomic>
#include <memory>
#include <string>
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

    /// One line for each key that nobody has read.
    [[nodiscard]] std::vector<std::string> unread(const std::string& plugin) const;

    /// Fills in the functions that read configuration.
    static void offer(penstock_host& host);

private:
    const penstock_config* read() const;

    std::string key_;
    std::string text_;
    std::string key_place_;
    std::string place_;
    std::string path_;
    std::vector<std::unique_ptr<ConfigTree>> children_;
    mutable std::atomic<bool> read_ = false;
};

}  // namespace penstock::plugin
