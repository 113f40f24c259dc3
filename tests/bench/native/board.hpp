#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "job.hpp"

namespace bench {

/// Every generated value starts with this, then its `Label` as three numbers of eight digits.
constexpr std::string_view value_prefix = R"({"n":")";
constexpr std::size_t label_size = 24;

/// A record is the `sequence`-th, from 1, of the `total` that its key has.
struct Label {
    std::uint32_t key;
    std::uint32_t sequence;
    std::uint32_t total;
};

inline std::uint32_t eight_digits(const char* text) {
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word = (word & 0x0F0F0F0F0F0F0F0F) * 2561 >> 8;
    word = (word & 0x00FF00FF00FF00FF) * 6553601 >> 16;
    return static_cast<std::uint32_t>((word & 0x0000FFFF0000FFFF) * 42949672960001 >> 32);
}

inline Label read_label(const char* digits) {
    return {eight_digits(digits), eight_digits(digits + 8), eight_digits(digits + 16)};
}

inline Label label_of(std::string_view value) { return read_label(&value[value_prefix.size()]); }

/// The shared file on which a contender counts and checks records; board.py gives its layout.
///
/// An ordinary record writes only its own key's counter, so threads have no line to fight over.
/// Any thread may call anything.
class Board {
public:
    explicit Board(const Job& job)
        : size_{std::filesystem::file_size(job.text("board"))},
          ordered_{job.text("ordering") != "none"},
          trace_{job.number("trace_at") / 8},
          member_{job.number("member")} {
        const int file = ::open(job.text("board").c_str(), O_RDWR | O_CLOEXEC);
        void* memory = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
        ::close(file);
        words_ = static_cast<std::int64_t*>(memory);
    }
    Board(const Board&) = delete;
    Board& operator=(const Board&) = delete;
    ~Board() { ::munmap(words_, size_); }

    /// Before the work on a record.
    void start() {
        if (word(First).load(std::memory_order_relaxed) == 0) word(First) = now();
    }

    /// After it.
    void finish(Label label) {
        if (trace_ != 0) trace(label);
        std::atomic_ref count{reinterpret_cast<std::uint32_t*>(words_ + Counts)[label.key]};
        std::uint32_t reached = label.sequence;
        if (ordered_) {
            const auto expected = count.load(std::memory_order_relaxed) + 1;
            if (reached != expected) ++word(reached < expected ? Repeats : Faults);
            if (reached < expected) return;
            count.store(reached, std::memory_order_relaxed);
        } else {
            reached = ++count;
        }
        if (reached == label.total) {
            word(Last).store(now(), std::memory_order_relaxed);
            word(Finished) += label.total;
        }
    }

    void fault() { ++word(Faults); }
    void add_busy(std::chrono::nanoseconds time) { word(Busy) += time.count(); }

private:
    enum Word { First = 0, Last = 16, Finished, Repeats, Faults, Busy, Traced, Counts = 32 };

    static std::int64_t now() {
        return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}
            .count();
    }

    std::atomic_ref<std::int64_t> word(std::int64_t index) {
        return std::atomic_ref{words_[index]};
    }

    void trace(Label label) {
        const auto entry = trace_ + 4 * word(Traced)++;
        if (static_cast<std::size_t>(entry + 4) * 8 > size_) return fault();
        words_[entry + 1] = label.key;
        words_[entry + 2] = label.sequence;
        words_[entry + 3] = member_;
        word(entry) = now();
    }

    std::size_t size_;
    bool ordered_;
    std::int64_t trace_;
    std::int64_t member_;
    std::int64_t* words_;
};

}  // namespace bench
