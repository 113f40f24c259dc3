#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/letter.hpp"
#include "config/settings.hpp"
#include "kafka/topic_reader.hpp"

namespace penstock::cli {

/// One pipeline's letters in its dead-letter topic, and which of them have been replayed.
///
/// What has been replayed is the commit of a group of its own, the ledger. A commit passes whatever
/// a replay leaves out, so a filtered replay commits to a further group, one for each filter, and
/// `settle` then enters just the letters that it ran.
///
/// Invariant: the ledger covers no letter of this pipeline that has not been replayed.
class LetterBox {
public:
    /// Returns false to stop.
    using Visitor = std::function<bool(const Letter&, bool replayed)>;

    /// Throws `UsageError`, `config::Error`, or another exception if the topic cannot be read.
    LetterBox(const config::Settings& settings, const DeadLetterArguments& arguments);

    [[nodiscard]] const config::Pipeline& pipeline() const { return pipeline_; }
    [[nodiscard]] const std::string& topic() const { return pipeline_.options.dead_letter->topic; }
    /// Where a replay with this filter commits.
    [[nodiscard]] std::string replay_group() const;

    /// Visits the letters that the filter matches, partition by partition.
    void each(bool with_replayed, const Visitor& visit) const;
    /// The letter, if the filter matches it and it is yet to be replayed.
    [[nodiscard]] std::optional<Letter> due(const penstock_record& stored) const;
    /// Call it after a replay.
    void settle() const;

private:
    [[nodiscard]] kafka::TopicReader reader(const std::string& group) const;
    [[nodiscard]] std::optional<Letter> ours(const penstock_record& stored) const;
    [[nodiscard]] bool replayed(const penstock_record& stored) const;

    LetterFilter filter_;
    config::Pipeline pipeline_;
    /// The group alone does not say whose a letter is, so its topic must.
    bool shares_group_;
    std::string ledger_group_;
    kafka::Checkpoints ledger_;
};

}  // namespace penstock::cli
