#include "transfer.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace http {
namespace {

/// A reply's body is read only so that its connection can be used again.
constexpr std::size_t longest_reply = 1 << 20;
/// Far beyond what servers take in a header, and within what libcurl will send.
constexpr std::size_t longest_key = 64 << 10;
constexpr std::string_view end_of_line{"\0", 1};

void set(const Easy& handle, CURLoption option, auto value) {
    if (const CURLcode code = curl_easy_setopt(handle.get(), option, value)) {
        throw std::runtime_error{absl::StrCat("libcurl: ", curl_easy_strerror(code))};
    }
}

void append_percent_encoded(std::string& text, std::string_view bytes) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (const unsigned char c : bytes) {
        if (absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~') {
            text += static_cast<char>(c);
        } else {
            text += {'%', digits[c >> 4], digits[c & 15]};
        }
    }
}

/// Version 00 has 55 characters, and later ones may add fields.
bool is_traceparent(std::string_view text) {
    return text.size() >= 55 && text.size() <= 255 &&
           std::ranges::all_of(text, [](char c) { return absl::ascii_isxdigit(c) || c == '-'; });
}

penstock::Outcome judge(long status, std::chrono::seconds retry_after) {
    const std::string reason = absl::StrCat("HTTP ", status);
    if (status < 400) return penstock::unavailable(reason + ": redirects are not followed");
    if (status == 401 || status == 403 || status == 429 || (status >= 502 && status <= 504)) {
        return penstock::unavailable(reason, retry_after);
    }
    return status == 408 || status >= 500 ? penstock::retry(reason) : penstock::reject(reason);
}

}  // namespace

Transfer::Transfer(const Endpoint& endpoint)
    : endpoint_{endpoint}, handle_{allocated(curl_easy_init())} {
    set(handle_, CURLOPT_PRIVATE, this);
    set(handle_, CURLOPT_URL, endpoint.url.c_str());
    set(handle_, CURLOPT_PROTOCOLS_STR, "http,https");
    set(handle_, CURLOPT_NOSIGNAL, 1L);
    set(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
    set(handle_, CURLOPT_WRITEFUNCTION, &discard);
    set(handle_, CURLOPT_WRITEDATA, this);
    set(handle_, CURLOPT_HEADERFUNCTION, &note_answer);
    set(handle_, CURLOPT_HEADERDATA, this);
    if (!endpoint.ca_file.empty()) {
        set(handle_, CURLOPT_CAINFO, endpoint.ca_file.c_str());
        set(handle_, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!endpoint.ca_folder.empty()) set(handle_, CURLOPT_CAPATH, endpoint.ca_folder.c_str());
}

Transfer& Transfer::of(CURL* handle) {
    char* self = nullptr;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &self);
    return *reinterpret_cast<Transfer*>(self);
}

void Transfer::prepare(penstock::Completion& completion) {
    const penstock::Record& record = completion.record();
    write_headers(record);
    link_headers();
    set(handle_, CURLOPT_HTTPHEADER, list_.data());
    set(handle_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(record.value().size()));
    // Given null, libcurl would read the body from standard input.
    set(handle_, CURLOPT_POSTFIELDS, record.has_value() ? record.value().data() : "");
    discarded_ = 0;
    answered_ = false;
    completion_ = std::move(completion);
}

void Transfer::write_headers(const penstock::Record& record) {
    const auto add = [this](const auto&... parts) {
        absl::StrAppend(&lines_, parts..., end_of_line);
    };
    if (record.key().size() > longest_key) {
        throw penstock::Undecodable{"the key is over 64 KiB, too long for the Kafka-Key header"};
    }
    lines_.clear();
    append_percent_encoded(lines_.append("Kafka-Topic: "), record.topic());
    add();
    add("Kafka-Partition: ", record.partition());
    add("Kafka-Offset: ", record.offset());
    append_percent_encoded(lines_.append("Idempotency-Key: "), record.topic());
    add("/", record.partition(), "@", record.offset());
    if (record.has_key()) {
        lines_ += record.key().empty() ? "Kafka-Key;" : "Kafka-Key: ";
        append_percent_encoded(lines_, record.key());
        add();
    }
    if (!record.has_value()) add("Kafka-Tombstone: true");
    if (const auto trace = record.header("traceparent"); trace && is_traceparent(*trace)) {
        add("traceparent: ", *trace);
    }
}

/// Built by hand, since `curl_slist_append` would allocate twice for each line of each record.
void Transfer::link_headers() {
    list_.clear();
    for (std::size_t at = 0; at < lines_.size(); at = lines_.find('\0', at) + 1) {
        list_.push_back({&lines_[at], endpoint_.headers.get()});
    }
    for (std::size_t i = 1; i < list_.size(); ++i) list_[i - 1].next = &list_[i];
}

std::size_t Transfer::note_answer(char*, std::size_t, std::size_t count, void* self) {
    static_cast<Transfer*>(self)->answered_ = true;
    return count;
}

std::size_t Transfer::discard(char*, std::size_t, std::size_t count, void* self) {
    const std::size_t total = static_cast<Transfer*>(self)->discarded_ += count;
    return total <= longest_reply ? count : 0;
}

/// Once a status has come it decides, whatever became of the body.
penstock::Outcome Transfer::outcome(CURLcode result) const {
    long status = 0;
    // A transfer that is cancelled before libcurl begins it still has the last one's status.
    if (answered_) curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
    if (status < 200) {
        // The fuller text of CURLOPT_ERRORBUFFER can quote the URL.
        return penstock::unavailable(absl::StrCat("no reply: ", curl_easy_strerror(result)));
    }
    if (status < 300) return penstock::done();
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &retry_after);
    return judge(status, std::chrono::seconds{retry_after});
}

}  // namespace http
