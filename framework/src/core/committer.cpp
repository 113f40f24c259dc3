#include "core/committer.hpp"

#include <algorithm>
#include <utility>

#include "core/invariant.hpp"

namespace penstock::core {

Time Committer::step(std::span<Partition* const> partitions) {
    if (!context_.options.commit.enabled || in_flight()) return never;
    if (!due()) return due_at_;
    if (context_.now < hold_until_) return hold_until_;

    due_at_ = context_.now + context_.options.commit.interval;
    // An unanswered request can still land after any later one. If they all say the same until one
    // is accepted, that does no harm.
    std::erase_if(commits_, [](const Commit& commit) { return commit.partition == nullptr; });
    if (!std::exchange(repeat_, false) || commits_.empty()) compose(partitions);
    if (commits_.empty()) {
        error_.clear();
        return due_at_;
    }
    sent_at_ = context_.now;
    context_.port.commit(commits_);
    return never;
}

void Committer::answered(const CommitAnswer& answer) {
    invariant(in_flight(), "an answer follows a commit");
    sent_at_.reset();
    error_ = answer.error;
    if (answer.kind == CommitAnswer::Kind::Accepted) {
        ++context_.totals.commits_ok;
        failures_ = 0;
        for (Commit& commit : commits_) {
            if (commit.partition == nullptr) continue;
            Tenure& tenure = *commit.partition->tenure;
            tenure.committed = commit.offset;
            tenure.committed_metadata = std::move(commit.metadata);
            tenure.committed_revision = commit.revision;
        }
        return;
    }

    ++context_.totals.commits_failed;
    repeat_ = answer.kind == CommitAnswer::Kind::Unanswered;
    request();
    std::size_t longest = 0;
    for (const Commit& commit : commits_) longest = std::max(longest, commit.metadata.size());
    if (answer.kind == CommitAnswer::Kind::MetadataTooLarge && longest > 0) {
        // The broker does not say what its limit is.
        metadata_limit_ = longest * 3 / 4;
        return;
    }
    hold_until_ = context_.now + std::chrono::milliseconds{20 << std::min(failures_++, 5U)};
}

void Committer::forget(Partition& partition) {
    partition.tenure->committed_metadata.reset();
    for (Commit& commit : commits_) {
        if (commit.partition == &partition) commit.partition = nullptr;
    }
}

bool Committer::settled(const Partition& partition) const {
    return !context_.options.commit.enabled ||
           partition.tenure->committed_revision == partition.tracker.revision();
}

void Committer::describe(Snapshot& snapshot) const {
    snapshot.commit_error = error_;
    snapshot.commit_sent_at = sent_at_;
}

bool Committer::due() const {
    const auto every = context_.options.commit.every;
    return due_at_ <= context_.now || (every && context_.uncommitted >= *every);
}

void Committer::compose(std::span<Partition* const> partitions) {
    context_.uncommitted = 0;
    commits_.clear();
    for (Partition* partition : partitions) {
        if (!settled(*partition)) include(*partition);
    }
}

void Committer::include(Partition& partition) {
    const Checkpoint checkpoint = partition.tracker.checkpoint();
    std::string metadata = encode_metadata(checkpoint, metadata_limit_);
    Tenure& tenure = *partition.tenure;
    if (tenure.committed == checkpoint.offset && tenure.committed_metadata == metadata) {
        tenure.committed_revision = partition.tracker.revision();
        return;
    }
    tenure.committed_metadata.reset();
    commits_.push_back({&partition, checkpoint.offset, checkpoint.leader_epoch, std::move(metadata),
                        partition.tracker.revision()});
}

}  // namespace penstock::core
