#pragma once

#include <sys/types.h>

#include <mutex>
#include <penstock/plugin.hpp>
#include <string>
#include <string_view>

namespace jsonl {

/// Where one pipeline's lines go. Safe on any thread.
///
/// Invariant: each write starts a line and has the file to itself, even among processes. So only
/// the last line can be torn, and the next write mends that.
class Output {
public:
    explicit Output(penstock::Setup& setup);

    /// Returns when `lines` are on the disk, or in the pipe. Throws `std::system_error`.
    void write(std::string_view lines);

private:
    struct Descriptor {
        Descriptor() = default;
        Descriptor(const Descriptor&) = delete;
        Descriptor& operator=(const Descriptor&) = delete;
        ~Descriptor();

        int number = -1;
    };

    void check_writable(const std::string& path);
    void open(const std::string& path);
    void append(std::string_view text);
    void mend_last_line();
    [[nodiscard]] off_t start_of_line(off_t end) const;
    [[nodiscard]] std::string read(off_t from, off_t to) const;
    /// Throws for a system call's failure, and passes any other result on.
    template <typename Result>
    Result checked(Result result, const char* action) const;

    penstock::Log log_;
    std::string name_ = "standard output";
    Descriptor file_;
    /// It is a regular file, and not a pipe or a device.
    bool durable_ = false;
    /// It is also one that we opened, and so can read and lock.
    bool ours_ = false;
    std::mutex mutex_;
};

}  // namespace jsonl
