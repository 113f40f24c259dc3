#include "writer.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "failure.hpp"

namespace postgres {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Failure::Kind;

constexpr std::chrono::seconds description_life{1};
constexpr int most_attempts = 3;
constexpr int greatest_penalty = 1024;

/// With a COMMIT of its own, a write that we gave up on cannot land later, over a newer one. The
/// timeout keeps its abandoned session from waiting for a lock for ever.
std::string begin(const penstock::Context& call) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(call.deadline() - Clock::now());
    return absl::StrCat("BEGIN; SET LOCAL statement_timeout = ",
                        std::clamp<std::int64_t>(left.count(), 1, INT_MAX), "; ");
}

}  // namespace

void Writer::write(const penstock::Batch& batch, const penstock::Context& call) {
    for (int attempts = 1;; ++attempts) {
        try {
            return attempt(batch, call);
        } catch (const Failure& failure) {
            // The next session may reach a new primary, and not a read-only old one.
            if (failure.kind == Kind::Disconnected || failure.kind == Kind::Unavailable) {
                connection_.close();
            }
            connection_.roll_back(call);
            // A session that died while idle, a deadlock, or a column that has since been widened
            // must not cost a record one of its attempts.
            const bool passing = failure.kind == Kind::Disconnected ||
                                 failure.kind == Kind::Contention ||
                                 (failure.kind == Kind::Data && describe(call));
            if (!passing || attempts == most_attempts) throw;
        }
    }
}

void Writer::attempt(const penstock::Batch& batch, const penstock::Context& call) {
    if (!connection_.is_open()) {
        connection_.open(call);
        table_ = {};
    }
    if (table_.fields.empty() || Clock::now() > described_at_ + description_life) describe(call);
    changes_.read(batch, table_);
    const bool hopeful = upsert_works_ && upserts_due_ == 0 && changes_.deleted.empty();
    if (!hopeful || !copy(call)) upsert(call);
    connection_.run("COMMIT", call);
}

bool Writer::describe(const penstock::Context& call) {
    Table table = Table::describe(mapping_, connection_, call);
    described_at_ = Clock::now();
    if (table == table_) return false;
    table_ = std::move(table);
    upsert_works_ = false;
    return true;
}

bool Writer::copy(const penstock::Context& call) try {
    connection_.copy(begin(call) + table_.copy, changes_.written.as_copy(), call);
    penalty_ = std::max(penalty_ / 2, 1);
    return true;
} catch (const Failure&) {
    upserts_due_ = penalty_ = std::min(2 * penalty_, greatest_penalty);
    if (!connection_.is_open()) throw;
    connection_.roll_back(call);
    return false;
}

void Writer::upsert(const penstock::Context& call) {
    connection_.run(begin(call), call);
    if (!changes_.deleted.empty()) {
        connection_.run(table_.erase, changes_.deleted.as_arrays(), call);
    }
    if (changes_.written.empty()) return;
    connection_.run(table_.upsert, changes_.written.as_arrays(), call);
    upsert_works_ = true;
    upserts_due_ = std::max(upserts_due_ - 1, 0);
}

}  // namespace postgres
