#include "output.hpp"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "line_buffer.hpp"

namespace jsonl {
namespace {

/// Pipelines that write to a stream may all have the same one.
std::mutex stream_mutex;

/// Whether `line` is the beginning, and not the whole, of one that this plugin wrote.
bool is_torn(std::string_view line) {
    if (!line.starts_with(line_start)) return line_start.starts_with(line);
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '\\')
            ++i;
        else if (line[i] == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += int{line[i] == '{'} - int{line[i] == '}'};
    }
    return depth > 0;
}

}  // namespace

Output::Descriptor::~Descriptor() {
    if (number >= 0) close(number);
}

template <typename Result>
Result Output::checked(Result result, const char* action) const {
    if (result >= 0) return result;
    const int error = errno;
    throw std::system_error{error, std::generic_category(), "cannot " + (action + (' ' + name_))};
}

Output::Output(penstock::Setup& setup) : log_{setup.log()} {
    const std::string path = setup.config().string("path", "-");
    if (path == "-") {
        file_.number = checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "use");
    } else if (setup.validating()) {
        check_writable(setup.resolve(path));
        return;
    } else {
        open(setup.resolve(path));
    }
    struct stat status{};
    checked(fstat(file_.number, &status), "examine");
    durable_ = S_ISREG(status.st_mode);
}

void Output::check_writable(const std::string& path) {
    name_ = path;
    const std::filesystem::path file = path;
    checked(access((exists(file) ? file : file.parent_path()).c_str(), W_OK), "write to");
}

void Output::open(const std::string& path) {
    name_ = path;
    // Were we a reader of a pipe, we would never learn that its real reader has gone.
    ours_ = !std::filesystem::exists(path) || std::filesystem::is_regular_file(path);
    const int flags = (ours_ ? O_RDWR | O_CREAT : O_WRONLY) | O_APPEND | O_CLOEXEC;
    file_.number = checked(::open(path.c_str(), flags, 0666), "open");
    if (!ours_) return;
    // A new file survives a power cut only if its folder is synced too.
    Descriptor folder;
    const auto parent = std::filesystem::canonical(path).parent_path();
    folder.number = checked(::open(parent.c_str(), O_RDONLY | O_CLOEXEC), "open the folder of");
    checked(fsync(folder.number), "sync the folder of");
}

void Output::write(std::string_view lines) {
    if (ours_) {
        const std::scoped_lock lock{mutex_};
        checked(TEMP_FAILURE_RETRY(flock(file_.number, LOCK_EX)), "lock");
        const absl::Cleanup unlock = [this] { flock(file_.number, LOCK_UN); };
        mend_last_line();
        append(lines);
    } else {
        const std::scoped_lock lock{stream_mutex};
        append(lines);
    }
    // Outside the lock, so that workers' syncs overlap.
    if (durable_) checked(fdatasync(file_.number), "sync");
}

void Output::append(std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(file_.number, text.data(), text.size());
        if (written < 0 && (errno == EAGAIN || errno == EINTR)) {
            pollfd writable{.fd = file_.number, .events = POLLOUT};
            poll(&writable, 1, -1);
        } else {
            text.remove_prefix(static_cast<std::size_t>(checked(written, "write to")));
        }
    }
}

void Output::mend_last_line() {
    const off_t end = checked(lseek(file_.number, 0, SEEK_END), "examine");
    if (end == 0 || read(end - 1, end) == "\n") return;
    const off_t start = start_of_line(end);
    const auto opening = read(start, std::min<off_t>(end, start + std::ssize(line_start)));
    if (!is_torn(opening) || !is_torn(read(start, end))) return append("\n");
    // Its write never ended, so its record is not finished and will come again.
    checked(ftruncate(file_.number, start), "mend");
    log_.warn("removed a torn last line of ", end - start, " bytes from ", name_);
}

off_t Output::start_of_line(off_t end) const {
    while (end > 0) {
        const off_t from = std::max<off_t>(0, end - (64 << 10));
        const auto newline = read(from, end).rfind('\n');
        if (newline != std::string::npos) return from + static_cast<off_t>(newline) + 1;
        end = from;
    }
    return 0;
}

std::string Output::read(off_t from, off_t to) const {
    std::string text(static_cast<std::size_t>(to - from), '\0');
    const ssize_t size = checked(pread(file_.number, text.data(), text.size(), from), "read");
    text.resize(static_cast<std::size_t>(size));
    return text;
}

}  // namespace jsonl
