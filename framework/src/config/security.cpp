#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdlib>

#include "config/client.hpp"
#include "config/text.hpp"

namespace penstock::config {
namespace {

enum class Store { Pem, Jks, Other };

std::string shell_word(const std::filesystem::path& path) {
    return "'" + absl::StrReplaceAll(path.string(), {{"'", R"('\'')"}}) + "'";
}

/// Makes the property's path absolute, and says what the file holds: Java reads PKCS #12 whatever
/// type is declared, so the declared type is no guide. Throws `Invalid`.
Store locate(Property& property) {
    if (absl::StrContains(property.value, '\n') || absl::StrContains(property.value, "-----")) {
        throw Invalid{"must be the path of a file, not its contents"};
    }
    property.value = (property.directory / property.value).lexically_normal();
    if (std::error_code ignored; std::filesystem::is_directory(property.value, ignored)) {
        return Store::Pem;
    }
    try {
        const auto bytes = read_file(property.value);
        if (absl::StrContains(bytes, "-----BEGIN ")) return Store::Pem;
        const bool is_jks =
            bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE");
        return is_jks ? Store::Jks : Store::Other;
    } catch (const Invalid& fault) {
        if (property.value.ends_with(".jks")) return Store::Jks;
        throw Invalid{absl::StrCat("names ", property.value, ", which ", fault.what())};
    }
}

void settle_trust(Property& trust) {
    if (trust.value == "probe" || locate(trust) == Store::Pem) return;
    const auto pem = std::filesystem::path{trust.value}.replace_extension(".ca.pem");
    throw Invalid{absl::StrCat("must be PEM, not a JKS or PKCS12 store; set it to ", pem.string(),
                               " after running: keytool -list -rfc -keystore ",
                               shell_word(trust.value), " > ", shell_word(pem))};
}

void settle_keystore(PropertySet& properties) {
    auto& keystore = *properties.find("ssl.keystore.location");
    const auto store = locate(keystore);
    if (store == Store::Jks) {
        const auto p12 = std::filesystem::path{keystore.value}.replace_extension(".key.p12");
        throw Invalid{absl::StrCat(
            "must be PKCS12 or PEM, not a JKS store; set it to ", p12.string(),
            " after running: keytool -importkeystore -srckeystore ", shell_word(keystore.value),
            " -destkeystore ", shell_word(p12), " -deststoretype PKCS12")};
    }
    if (store == Store::Pem) {
        properties.entries["ssl.key.location"] = keystore;
        properties.entries["ssl.certificate.location"] = keystore;
        properties.take("ssl.keystore.location");
    } else if (!properties.find("ssl.keystore.password")) {
        throw Invalid{"needs ssl.keystore.password"};
    }
}

/// A properties file joins continued lines with nothing between. Java reads such PEM, but OpenSSL
/// needs its lines back.
std::string with_line_breaks(std::string_view pem) {
    std::string lines;
    for (const std::string_view part : absl::StrSplit(pem, "-----", absl::SkipWhitespace{})) {
        if (part.starts_with("BEGIN ") || part.starts_with("END ")) {
            absl::StrAppend(&lines, "-----", part, "-----\n");
            continue;
        }
        std::string body{part};
        std::erase_if(body, absl::ascii_isspace);
        for (const std::string_view line : absl::StrSplit(body, absl::ByLength{64})) {
            absl::StrAppend(&lines, line, "\n");
        }
    }
    return lines;
}

/// The OpenSSL that a package carries looks for trust where it was built, not on this system.
void trust_the_system(PropertySet& properties, const std::string& prefix) {
    if (properties.find(prefix + ".pem") || std::getenv("SSL_CERT_FILE")) return;
    properties.set_default(prefix + ".location", "probe");
}

void settle_tls(PropertySet& properties, Report& report) {
    const auto with = [&](std::string_view name, const auto& settle) {
        if (auto* property = properties.find(name)) {
            const Property written = *property;
            report.attempt(written.place, written.name, [&] { settle(*property); });
        }
    };
    with("ssl.ca.location", settle_trust);
    for (const auto* name : {"ssl.certificate.location", "ssl.key.location", "ssl.crl.location"}) {
        with(name, locate);
    }
    with("ssl.keystore.location", [&](Property&) { settle_keystore(properties); });
    for (const auto* name : {"ssl.ca.pem", "ssl.certificate.pem", "ssl.key.pem"}) {
        with(name, [](Property& pem) {
            if (!absl::StrContains(pem.value, '\n')) pem.value = with_line_breaks(pem.value);
        });
    }
    with("ssl.endpoint.identification.algorithm", [&](const Property& check) {
        if (!absl::EqualsIgnoreCase(check.value, "none")) return;
        report.warning(check.place,
                       "the brokers' host names are not checked against their "
                       "certificates; remove this property to check them");
    });
    trust_the_system(properties, "ssl.ca");
}

/// Why a login with this mechanism cannot work.
std::optional<std::string> settle_mechanism(PropertySet& properties) {
    const auto mechanism = properties.value("sasl.mechanism", "GSSAPI");
    const bool has_password = properties.find("sasl.username") && properties.find("sasl.password");
    if (mechanism == "PLAIN" || mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512") {
        if (has_password) return std::nullopt;
        return mechanism + " needs sasl.username and sasl.password, or sasl.jaas.config";
    }
    if (mechanism == "GSSAPI") {
        if (!has_password) return std::nullopt;
        return "a password needs sasl.mechanism PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512";
    }
    if (mechanism != "OAUTHBEARER") {
        return "sasl.mechanism must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or GSSAPI";
    }
    if (properties.find("sasl.oauthbearer.token.endpoint.url")) {
        properties.set_default("sasl.oauthbearer.method", "oidc");
        trust_the_system(properties, "https.ca");
    }
    if (properties.find("sasl.oauthbearer.method") || properties.find("sasl.oauthbearer.config")) {
        return std::nullopt;
    }
    return "OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url, with a client id and secret";
}

/// Removes the properties of a layer that `security.protocol` leaves out. If `signs` show that
/// the user meant to have it, connecting without it would be a surprise.
void drop_layer(PropertySet& properties, std::string_view prefix,
                std::initializer_list<std::string_view> signs, std::string_view protocols,
                Report& report) {
    const auto is_set = [&](std::string_view name) { return properties.find(name) != nullptr; };
    if (const auto* sign = std::ranges::find_if(signs, is_set); sign != signs.end()) {
        const auto& property = *properties.find(*sign);
        const auto text =
            absl::StrCat(property.name, " has no effect unless security.protocol is ", protocols);
        is_set("security.protocol") ? report.warning(property.place, text)
                                    : report.error(property.place, text + "; set it");
    }
    std::erase_if(properties.entries,
                  [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

}  // namespace

void settle_security(PropertySet& properties, Report& report) {
    const auto protocol = properties.value("security.protocol", "plaintext");
    if (protocol.ends_with("ssl")) {
        settle_tls(properties, report);
    } else {
        drop_layer(properties, "ssl.",
                   {"ssl.ca.location", "ssl.ca.pem", "ssl.keystore.location", "ssl.key.location",
                    "ssl.key.pem"},
                   "SSL or SASL_SSL", report);
    }
    if (!protocol.starts_with("sasl")) {
        drop_layer(properties, "sasl.",
                   {"sasl.password", "sasl.oauthbearer.client.id", "sasl.oauthbearer.config"},
                   "SASL_SSL or SASL_PLAINTEXT", report);
    } else if (const auto fault = settle_mechanism(properties)) {
        const auto* mechanism = properties.find("sasl.mechanism");
        report.error((mechanism ? mechanism : properties.find("security.protocol"))->place, *fault);
    }
}

}  // namespace penstock::config
