#pragma once

#include <cstddef>
#include <penstock/plugin.hpp>
#include <string>
#include <vector>

#include "endpoint.hpp"

namespace http {

/// One POST at a time, from a record to its outcome. It is used again for record after record, so
/// that a call sets only the options that differ. Owned by the client's thread.
class Transfer {
public:
    explicit Transfer(const Endpoint& endpoint);
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

    static Transfer& of(CURL* handle);
    [[nodiscard]] CURL* handle() const { return handle_.get(); }

    /// Takes the completion, unless it throws.
    void prepare(penstock::Completion& completion);
    [[nodiscard]] bool cancelled() const { return completion_.cancelled(); }
    /// Call it once the handle has left the multi handle: the body is the record's own memory.
    void finish(CURLcode result) { completion_.finish(outcome(result)); }

private:
    static std::size_t note_answer(char* data, std::size_t size, std::size_t count, void* self);
    static std::size_t discard(char* data, std::size_t size, std::size_t count, void* self);
    void write_headers(const penstock::Record& record);
    void link_headers();
    [[nodiscard]] penstock::Outcome outcome(CURLcode result) const;

    const Endpoint& endpoint_;
    Easy handle_;
    penstock::Completion completion_;
    /// This record's header lines, each ended by NUL, and a list that points into them.
    std::string lines_;
    std::vector<curl_slist> list_;
    std::size_t discarded_ = 0;
    bool answered_ = false;
};

}  // namespace http
