#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "board.hpp"

namespace bench {

/// What the fields `a`, `b` and `c` of every generated JSON document add up to.
constexpr std::int64_t json_sum = 1'000'000;

/// A chain of dependent steps that no compiler can shorten. Never returns 0.
std::uint64_t compute(std::uint64_t seed, std::int64_t steps);

/// The handler that every C++ contender runs. One for each thread.
class Work {
public:
    /// Whether the bytes after a value may be read: Penstock's may, and a fetch buffer's may not.
    enum class Values { Bare, Padded };

    Work(const Job& job, Board& board, Values values = Values::Bare);
    Work(const Work& other);
    ~Work();

    /// False for a record of the key that the job makes fail.
    bool handle(std::string_view value) {
        board_.start();
        const auto label = label_of(value);
        if (label.key == failing_key_) return false;
        if (kind_ != Kind::None) perform(value);
        board_.finish(label);
        return true;
    }

    /// The work alone, for a batch that does it once.
    void perform(std::string_view value);

private:
    enum class Kind { None, Sleep, Compute, Json };
    struct Parser;

    void sleep();

    Board& board_;
    Values values_;
    Kind kind_;
    /// Microseconds of sleep, or steps of computing.
    std::int64_t amount_;
    std::int64_t failing_key_;
    std::unique_ptr<Parser> parser_;
};

}  // namespace bench
