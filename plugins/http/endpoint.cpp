#include "endpoint.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

namespace http {
namespace {

constexpr auto reserved_headers = std::to_array<std::string_view>(
    {"kafka-topic", "kafka-partition", "kafka-offset", "kafka-key", "kafka-tombstone",
     "idempotency-key", "traceparent", "content-length", "transfer-encoding"});

/// A packaged libcurl looks for trust where it was built, so the system's is named to it.
constexpr std::array system_bundles{
    "/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu, Arch
    "/etc/pki/tls/certs/ca-bundle.crt",    // Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",              // SUSE
    "/etc/ssl/cert.pem",                   // Alpine
};

bool readable(const char* path) { return access(path, R_OK) == 0; }

std::string read_url(const penstock::Config& config) {
    std::string url{absl::StripAsciiWhitespace(config.string())};
    if (!absl::StartsWithIgnoreCase(url, "http://") &&
        !absl::StartsWithIgnoreCase(url, "https://")) {
        config.fail("must begin with http:// or https://");
    }
    const Url parsed{allocated(curl_url())};
    if (const auto code = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0)) {
        config.fail(std::string{"is not a URL: "} + curl_url_strerror(code));
    }
    return url;
}

/// To libcurl, `Name:` removes a header and `Name;` sends it empty.
std::string header_line(const penstock::Config& header) {
    const std::string name = header.key();
    const std::string value{absl::StripAsciiWhitespace(header.string())};
    const auto in_token = [](char c) {
        return absl::ascii_isalnum(c) || absl::StrContains("!#$%&'*+-.^_`|~", c);
    };
    if (name.empty() || !std::ranges::all_of(name, in_token)) header.fail("is not a header's name");
    if (std::ranges::count(reserved_headers, absl::AsciiStrToLower(name)) > 0) {
        header.fail("is set for each record; remove it");
    }
    if (std::ranges::any_of(value, [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; })) {
        header.fail("must be one line, with no control characters");
    }
    return value.empty() ? name + ';' : name + ": " + value;
}

HeaderList read_headers(const penstock::Config& config) {
    // Left to itself, libcurl calls the body a form, and asks leave before it sends a large one.
    std::map<std::string, std::string> lines{
        {"content-type", "Content-Type: application/octet-stream"},
        {"expect", "Expect:"},
        {"user-agent", "User-Agent: penstock/" PENSTOCK_VERSION}};
    for (const auto& header : config.map("headers")) {
        lines[absl::AsciiStrToLower(header.key())] = header_line(header);
    }
    HeaderList list;
    for (const auto& [name, line] : lines) {
        list.reset(allocated(curl_slist_append(list.release(), line.c_str())));
    }
    return list;
}

std::string system_bundle() {
    if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
    const auto* found = std::ranges::find_if(system_bundles, readable);
    return found != system_bundles.end() ? *found : "";
}

}  // namespace

Endpoint::Endpoint(penstock::Setup& setup)
    : url{read_url(setup.config().at("url"))}, headers{read_headers(setup.config())} {
    if (const auto own = setup.config().find("ca_file")) {
        ca_file = setup.resolve(own->string());
        if (!readable(ca_file.c_str())) own->fail("cannot be read: " + ca_file);
        return;
    }
    ca_file = system_bundle();
    if (const char* folder = std::getenv("SSL_CERT_DIR")) ca_folder = folder;
}

}  // namespace http
