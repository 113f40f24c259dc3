#pragma once

#include <curl/curl.h>

#include <memory>
#include <new>

namespace http {

template <auto destroy>
struct Destroyer {
    void operator()(auto* handle) const { destroy(handle); }
};

using Easy = std::unique_ptr<CURL, Destroyer<curl_easy_cleanup>>;
using Multi = std::unique_ptr<CURLM, Destroyer<curl_multi_cleanup>>;
using HeaderList = std::unique_ptr<curl_slist, Destroyer<curl_slist_free_all>>;
using Url = std::unique_ptr<CURLU, Destroyer<curl_url_cleanup>>;

/// libcurl makes a null handle only when it is out of memory.
template <typename Handle>
Handle* allocated(Handle* handle) {
    if (handle == nullptr) throw std::bad_alloc{};
    return handle;
}

}  // namespace http
