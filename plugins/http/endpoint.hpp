#pragma once

#include <penstock/plugin.hpp>
#include <string>

#include "handles.hpp"

namespace http {

/// The checked configuration. The URL and the headers may hold secrets, so no message quotes them.
struct Endpoint {
    explicit Endpoint(penstock::Setup& setup);

    std::string url;
    /// Those that are the same in every request.
    HeaderList headers;
    /// What to trust; empty for libcurl's own choice.
    std::string ca_file;
    std::string ca_folder;
};

}  // namespace http
