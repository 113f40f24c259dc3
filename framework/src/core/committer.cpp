#include "core/committer.hpp"

#include <algorithm>

#include "core/invariant.hpp"

namespace penstock::core {

Time Committer::step(std::span<Partition* const> partitions) {
    if (!context_.options.commit.enabled || in_flight()) return never;
    if (!due()) return due_at_;
    if (context_.now < hold_until_) return hold_until_;

    due_at_ = context_.now + context_.options.commit.interval;
    context_.uncommitted = 0;
    commits_.clear();
    revisions_.clear();
    for (Partition* partition : partitions) {
        if (!settled(*partition)) include(*partition);
    }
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
        for (std::size_t i = 0; i < commits_.size(); ++i) {
            if (commits_[i].partition == nullptr) continue;
            Tenure& tenure = *commits_[i].partition->tenure;
            tenure.committed = commits_[i].offset;
            tenure.committed_metadata = std::move(commits_[i].metadata);
            tenure.committed_revision = revisions_[i];
        }
        return;
    }

    ++context_.totals.commits_failed;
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

void Committer::include(Partition& partition) {
    const Checkpoint checkpoint = partition.tracker.checkpoint();
    std::string metadata = encode_metadata(checkpoint, metadata_limit_);
    Tenure& tenure = *partition.tenure;
    if (tenure.committed == checkpoint.offset && tenure.committed_metadata == metadata) {
        tenure.committed_revision = partition.tracker.revision();
        return;
    }
    tenure.committed_metadata.reset();
    commits_.push_back(
        {&partition, checkpoint.offset, checkpoint.leader_epoch, std::move(metadata)});
    revisions_.push_back(partition.tracker.revision());
}

}  // namespace penstock::core
