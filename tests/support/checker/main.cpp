// The checker as a program. It reads a history from standard input, prints each violation, and
// exits 1 if there is one. Times are nanoseconds since the Unix epoch. One fact a line:
//
//   partition TOPIC N LOG_END
//   record TOPIC N OFFSET LANE [optional]
//   commit TOPIC N OFFSET TIME [METADATA]
//   letter TOPIC N OFFSET TIME
//   journal CONSUMER PATH
//   crash CONSUMER TIME [SINCE]
//   loss CONSUMER TIME [SINCE]
//   allow unfinished | forgotten-ranges | rewinds
//
// `check_history decode OFFSET METADATA` prints the offsets that a commit's metadata lists.

#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "core/commit_metadata.hpp"
#include "support/checker/checker.hpp"
#include "support/scripted/journal.hpp"

namespace penstock::checker {
namespace {

constexpr Instant timestamp_resolution = 1'000'000;

/// None if the metadata is not Penstock's: such a commit claims only what is below its offset.
std::vector<Commit::Range> finished_ranges(std::int64_t offset, std::string_view metadata) {
    std::vector<Commit::Range> ranges;
    if (const auto checkpoint = core::decode_metadata(offset, metadata)) {
        for (const auto& range : checkpoint->finished) ranges.push_back({range.begin, range.end});
    }
    return ranges;
}

/// Builds a history from lines of text.
class Reader {
public:
    void read(const std::string& line) {
        words_.clear();
        words_.str(line);
        const auto kind = next<std::string>();
        if (kind == "partition") return read_partition(partition());
        if (kind == "record") return read_record(partition());
        if (kind == "commit") return read_commit(partition());
        if (kind == "letter") return read_letter(partition());
        if (kind == "journal") return read_journal(next<ConsumerId>());
        if (kind == "crash") return read_interruption(Interruption::Kind::Crash);
        if (kind == "loss") return read_interruption(Interruption::Kind::Loss);
        if (line == "allow unfinished") return void(allowances_.unfinished = true);
        if (line == "allow forgotten-ranges") return void(allowances_.forgotten_ranges = true);
        if (line == "allow rewinds") return void(allowances_.rewinds = true);
        throw std::runtime_error{"unknown line: " + line};
    }

    [[nodiscard]] std::vector<Violation> verdict() const { return check(history_, allowances_); }

private:
    template <typename T = std::int64_t>
    T next() {
        T value{};
        if (!(words_ >> value)) throw std::runtime_error{"malformed line: " + words_.str()};
        return value;
    }

    std::string rest() {
        std::string text;
        std::getline(words_ >> std::ws, text);
        return text;
    }

    PartitionHistory& partition(const std::string& topic, std::int64_t number) {
        const auto name = topic + '/' + std::to_string(number);
        const auto [entry, added] = indices_.try_emplace(name, history_.partitions.size());
        if (added) history_.partitions.push_back({.name = name});
        return history_.partitions[entry->second];
    }

    PartitionHistory& partition() {
        const auto topic = next<std::string>();
        return partition(topic, next());
    }

    void read_partition(PartitionHistory& into) { into.log_end = next(); }

    void read_record(PartitionHistory& into) {
        into.ledger.push_back({next(), next<std::uint64_t>(), rest() == "optional"});
    }

    void read_commit(PartitionHistory& into) {
        const auto offset = next();
        into.commits.push_back({next(), offset, finished_ranges(offset, rest())});
    }

    void read_letter(PartitionHistory& into) {
        into.dead_letters.push_back({next(), next(), timestamp_resolution});
    }

    void read_journal(ConsumerId consumer) {
        for (const auto& entry : scripted::read_journal(rest())) {
            partition(entry.topic.data(), entry.partition)
                .calls.push_back({.offset = entry.offset,
                                  .consumer = consumer,
                                  .start = entry.start,
                                  .end = entry.end != 0 ? entry.end : never,
                                  .done = entry.done != 0 && entry.end != 0});
        }
    }

    void read_interruption(Interruption::Kind kind) {
        Interruption event{kind, next<ConsumerId>(), next()};
        if (const auto since = rest(); !since.empty()) event.since = std::stoll(since);
        history_.interruptions.push_back(event);
    }

    std::istringstream words_;
    std::map<std::string, std::size_t> indices_;
    History history_;
    Allowances allowances_;
};

int decode(std::int64_t offset, std::string_view metadata) {
    for (const auto& range : finished_ranges(offset, metadata)) {
        for (auto each = range.begin; each < range.end; ++each) std::cout << each << '\n';
    }
    return 0;
}

int judge() {
    Reader reader;
    for (std::string line; std::getline(std::cin, line);) reader.read(line);
    const auto violations = reader.verdict();
    for (const auto& violation : violations) std::cout << violation.text << '\n';
    return violations.empty() ? 0 : 1;
}

}  // namespace
}  // namespace penstock::checker

int main(int argc, char** argv) try {
    std::ios::sync_with_stdio(false);
    if (argc == 4 && std::string_view{argv[1]} == "decode") {
        return penstock::checker::decode(std::stoll(argv[2]), argv[3]);
    }
    return penstock::checker::judge();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
