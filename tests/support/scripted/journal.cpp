#include "support/scripted/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <system_error>

namespace penstock::scripted {
namespace {

// The file is sparse, so only what is written takes room.
constexpr std::int64_t capacity = 1 << 24;
constexpr std::size_t file_size = capacity * sizeof(Entry);

/// Written last, so that a kill never leaves a time without the fields that it vouches for.
void stamp(std::int64_t& field) {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    std::atomic_ref{field}.store(now.count(), std::memory_order_release);
}

}  // namespace

void Entry::close(bool succeeded) {
    done = succeeded;
    stamp(end);
}

Journal::Journal(const std::string& path) {
    if (path.empty()) return;
    const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void* memory = file < 0 || ::ftruncate(file, file_size) != 0
                       ? MAP_FAILED
                       : ::mmap(nullptr, file_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), path};
    ::close(file);
    entries_ = static_cast<Entry*>(memory);
}

Journal::~Journal() {
    if (entries_) ::munmap(entries_, file_size);
}

Entry* Journal::open(const penstock_record& record, std::size_t batch_size) {
    if (!entries_) return nullptr;
    // Relaxed, so that the journal orders no threads that ThreadSanitizer should find unordered.
    const auto index = std::atomic_ref{entries_->start}.fetch_add(1, std::memory_order_relaxed) + 1;
    if (index >= capacity) std::abort();
    Entry& entry = entries_[index];
    entry.offset = record.offset;
    entry.partition = record.partition;
    entry.attempt = record.attempt;
    entry.batch_size = static_cast<std::uint32_t>(batch_size);
    std::string_view{record.topic}.copy(entry.topic.data(), entry.topic.size() - 1);
    stamp(entry.start);
    return &entry;
}

std::vector<Entry> read_journal(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::system_error{errno, std::generic_category(), path};
    Entry header{};
    file.read(reinterpret_cast<char*>(&header), sizeof header);
    std::vector<Entry> entries(header.start);
    file.read(reinterpret_cast<char*>(entries.data()),
              static_cast<std::streamsize>(entries.size() * sizeof(Entry)));
    std::erase_if(entries, [](const Entry& entry) { return entry.start == 0; });
    return entries;
}

}  // namespace penstock::scripted
