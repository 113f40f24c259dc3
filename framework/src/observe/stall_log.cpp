#include "observe/stall_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

namespace penstock::observe {
namespace {

using namespace std::chrono_literals;
using Group = std::vector<const PartitionDiagnosis*>;

bool stuck(State state) { return info(state).severity == Severity::Stuck; }

/// A partition that is only limited moves in steps, and a short gap between two is no news.
bool stalled(const PartitionDiagnosis& partition) {
    const auto state = partition.finding.state;
    if (info(state).severity == Severity::Fine) return false;
    return stuck(state) || state == State::Paused || partition.still_for >= 5s;
}

std::string names(std::span<const PartitionDiagnosis* const> group) {
    std::vector<std::string> shown;
    for (const auto* each : group.first(std::min<std::size_t>(group.size(), 20))) {
        shown.push_back(each->facts->id.name());
    }
    const auto more = group.size() - shown.size();
    return fmt::format("{}{}", fmt::join(shown, ", "),
                       more > 0 ? fmt::format(" and {} more", more) : "");
}

/// An outage stalls every partition at once, so only the first few get a line of their own.
void explain(State state, const Group& group, std::vector<StallLog::Line>& lines) {
    const auto in_full = std::min<std::size_t>(group.size(), 8);
    for (const auto* each : std::span{group}.first(in_full)) {
        lines.push_back(
            {stuck(state), fmt::format("{} is not advancing ({}): {}. {}", each->facts->id.name(),
                                       info(state).name, each->finding.cause, each->remedy())});
    }
    if (group.size() == in_full) return;
    lines.push_back({stuck(state), fmt::format("also not advancing ({}): {}", info(state).name,
                                               names(std::span{group}.subspan(in_full)))});
}

}  // namespace

bool StallLog::Stall::tell(State state, core::Time now) {
    // What one review alone sees is a blink, such as a record that has just reached a quiet topic.
    if (now - began < 500ms) return false;
    if (told == state) {
        if (now - told_at < remind_after) return false;
        remind_after = std::min<core::Duration>(remind_after * 2, 15min);
    } else if (told) {
        const bool worse = stuck(state) && !stuck(*told);
        if (!worse && now - told_at < 10s) return false;
    }
    told = state;
    told_at = now;
    return true;
}

std::vector<StallLog::Line> StallLog::review(const Diagnosis& diagnosis) {
    const auto now = diagnosis.now;
    auto before = std::exchange(stalls_, {});
    std::map<State, Group> to_tell;
    Group recovered;
    for (const auto& partition : diagnosis.partitions) {
        const auto known = before.extract(partition.facts->id);
        auto stall = known ? known.mapped() : Stall{.began = now};
        if (stalled(partition)) {
            const auto state = partition.finding.state;
            if (stall.tell(state, now)) to_tell[state].push_back(&partition);
            stalls_.emplace(partition.facts->id, stall);
        } else if (stall.told) {
            recovered.push_back(&partition);
        }
    }

    std::vector<Line> lines;
    for (const auto& [state, group] : to_tell) explain(state, group, lines);
    if (!recovered.empty()) lines.push_back({false, "advancing again: " + names(recovered)});
    return lines;
}

}  // namespace penstock::observe
