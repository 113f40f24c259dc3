#include "config/jaas.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <utility>

#include "config/report.hpp"

namespace penstock::config {
namespace {

using Options = std::map<std::string, std::string>;
using Names = std::initializer_list<std::pair<const char*, const char*>>;

[[noreturn]] void malformed() {
    throw Invalid{R"(must have the form MODULE required name="value" ...; with one module)"};
}

/// What follows an opening quote, with the escapes of Java's `StreamTokenizer`.
std::string take_quoted(std::string_view& text, char quote) {
    constexpr std::string_view letters = "abfnrtv";
    constexpr std::string_view controls = "\a\b\f\n\r\t\v";
    std::string result;
    for (; !text.starts_with(quote); text.remove_prefix(1)) {
        const bool escaped = absl::ConsumePrefix(&text, "\\");
        if (text.empty()) malformed();
        const auto letter = escaped ? letters.find(text.front()) : std::string_view::npos;
        result += letter == std::string_view::npos ? text.front() : controls[letter];
    }
    text.remove_prefix(1);
    return result;
}

/// Removes a word or a quoted string, and the space around it.
std::string take_token(std::string_view& text) {
    text = absl::StripLeadingAsciiWhitespace(text);
    std::string token;
    if (text.starts_with('"') || text.starts_with('\'')) {
        const char quote = text.front();
        text.remove_prefix(1);
        token = take_quoted(text, quote);
    } else {
        token = text.substr(0, text.find_first_of(" \t\r\n=;\"'"));
        if (token.empty()) malformed();
        text.remove_prefix(token.size());
    }
    text = absl::StripLeadingAsciiWhitespace(text);
    return token;
}

Options parse_options(std::string_view text) {
    Options options;
    while (!text.empty() && text != ";") {
        const auto name = take_token(text);
        if (!absl::ConsumePrefix(&text, "=")) malformed();
        options[name] = take_token(text);
    }
    return options;
}

Properties renamed(const Options& options, Names names) {
    Properties properties;
    for (const auto& [java, ours] : names) {
        if (options.contains(java)) properties[ours] = options.at(java);
    }
    return properties;
}

/// The options whose names start with `prefix`, as `name=value` with `replacement` in its place.
std::vector<std::string> with_prefix(const Options& options, std::string_view prefix,
                                     std::string_view replacement) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : options) {
        if (!name.starts_with(prefix)) continue;
        pairs.push_back(absl::StrCat(replacement, name.substr(prefix.size()), "=", value));
    }
    return pairs;
}

Properties password_login(const Options& options) {
    if (options.contains("tokenauth") && absl::EqualsIgnoreCase(options.at("tokenauth"), "true")) {
        throw Invalid{"uses a delegation token, which librdkafka cannot; use a SCRAM user"};
    }
    auto login = renamed(options, {{"username", "sasl.username"}, {"password", "sasl.password"}});
    if (login.size() != 2) throw Invalid{R"(needs both username="..." and password="...")"};
    return login;
}

/// Kafka's login for development, where the client writes its own unsigned token.
Properties unsecured_login(Options options) {
    const auto& principal =
        options.try_emplace("unsecuredLoginPrincipalClaimName", "sub").first->second;
    const auto& scope = options.try_emplace("unsecuredLoginScopeClaimName", "scope").first->second;
    auto claims =
        renamed(options, {{("unsecuredLoginStringClaim_" + principal).c_str(), "principal"},
                          {("unsecuredLoginStringClaim_" + scope).c_str(), "scope"},
                          {"unsecuredLoginPrincipalClaimName", "principalClaimName"},
                          {"unsecuredLoginScopeClaimName", "scopeClaimName"},
                          {"unsecuredLoginLifetimeSeconds", "lifeSeconds"}});
    if (!claims.contains("principal")) throw Invalid{"needs unsecuredLoginStringClaim_sub"};
    // A list starts with its own separator.
    if (const auto& list = options["unsecuredLoginListClaim_" + scope]; !list.empty()) {
        claims["scope"] = absl::StrReplaceAll(list.substr(1), {{list.substr(0, 1), ","}});
    }
    auto words = with_prefix(options, "unsecuredLoginExtension_", "extension_");
    words.push_back(absl::StrJoin(claims, " ", absl::PairFormatter("=")));
    return {{"enable.sasl.oauthbearer.unsecure.jwt", "true"},
            {"sasl.oauthbearer.config", absl::StrJoin(words, " ")}};
}

Properties token_login(const Options& options) {
    if (!with_prefix(options, "unsecuredLogin", "").empty()) return unsecured_login(options);
    // The names with dots are those of Strimzi's handler.
    auto login =
        renamed(options, {{"clientId", "sasl.oauthbearer.client.id"},
                          {"clientSecret", "sasl.oauthbearer.client.secret"},
                          {"scope", "sasl.oauthbearer.scope"},
                          {"oauth.client.id", "sasl.oauthbearer.client.id"},
                          {"oauth.client.secret", "sasl.oauthbearer.client.secret"},
                          {"oauth.scope", "sasl.oauthbearer.scope"},
                          {"oauth.token.endpoint.uri", "sasl.oauthbearer.token.endpoint.url"}});
    if (const auto extensions = with_prefix(options, "extension_", ""); !extensions.empty()) {
        login["sasl.oauthbearer.extensions"] = absl::StrJoin(extensions, ",");
    }
    return login;
}

}  // namespace

Properties translate_jaas(std::string_view jaas) {
    jaas = absl::StripAsciiWhitespace(jaas);
    const auto module = take_token(jaas);
    const auto flag = absl::AsciiStrToLower(take_token(jaas));
    if (flag != "required" && flag != "requisite" && flag != "sufficient" && flag != "optional") {
        malformed();
    }
    const auto options = parse_options(jaas);
    if (module.ends_with(".PlainLoginModule") || module.ends_with(".ScramLoginModule")) {
        return password_login(options);
    }
    if (module.ends_with(".OAuthBearerLoginModule")) return token_login(options);
    if (module.ends_with(".Krb5LoginModule")) {
        return renamed(options, {{"keyTab", "sasl.kerberos.keytab"},
                                 {"principal", "sasl.kerberos.principal"},
                                 {"serviceName", "sasl.kerberos.service.name"}});
    }
    throw Invalid{
        "names a login module that runs only in Java; use PlainLoginModule, ScramLoginModule, "
        "OAuthBearerLoginModule or Krb5LoginModule"};
}

}  // namespace penstock::config
