#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "runtime/doorbell.hpp"

namespace penstock::runtime {

/// Items from any thread, for a polling thread to take.
///
/// It has a lock, held for one push. A `ConcurrentQueue` keeps a part for every thread that ever
/// posted, and the polling thread would have to look through them all at each wake-up.
template <typename Item>
class Mailbox {
public:
    explicit Mailbox(Doorbell& doorbell) : doorbell_{doorbell} {}

    void post(Item item) {
        leave(std::move(item));
        doorbell_.ring();
    }

    /// For the polling thread to find when something else wakes it.
    void leave(Item item) {
        const std::lock_guard lock{mutex_};
        posted_.push_back(std::move(item));
        if (posted_.size() == 1) any_ = true;
    }

    /// Valid until the next call.
    [[nodiscard]] std::span<Item> take() {
        taken_.clear();
        if (!any_) return {};
        const std::lock_guard lock{mutex_};
        any_ = false;
        taken_.swap(posted_);
        return taken_;
    }

private:
    Doorbell& doorbell_;
    std::mutex mutex_;
    std::atomic<bool> any_ = false;
    std::vector<Item> posted_;
    std::vector<Item> taken_;
};

}  // namespace penstock::runtime
