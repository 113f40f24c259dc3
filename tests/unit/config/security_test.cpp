#include "config/jaas.hpp"
#include "config/report.hpp"
#include "fixture.hpp"

namespace penstock::config {

TEST(Jaas, APasswordMayHoldAnything) {
    EXPECT_EQ(translate_jaas(R"(a.ScramLoginModule required username = u password="p\"; =\\";)"),
              (Properties{{"sasl.username", "u"}, {"sasl.password", R"(p"; =\)"}}));
}

TEST(Jaas, ClientCredentialsAndUnsignedTokensAreTranslated) {
    EXPECT_EQ(translate_jaas("a.OAuthBearerLoginModule required clientId='i' clientSecret='s' "
                             "scope='a b' extension_x='1' extension_y='2';"),
              (Properties{{"sasl.oauthbearer.client.id", "i"},
                          {"sasl.oauthbearer.client.secret", "s"},
                          {"sasl.oauthbearer.scope", "a b"},
                          {"sasl.oauthbearer.extensions", "x=1,y=2"}}));
    EXPECT_EQ(translate_jaas("a.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub='me' "
                             "unsecuredLoginListClaim_scope='|a|b';")["sasl.oauthbearer.config"],
              "principal=me principalClaimName=sub scope=a,b scopeClaimName=scope");
}

TEST(Jaas, WhatCannotBeTranslatedIsRefused) {
    for (const auto* bad : {"", "a.PlainLoginModule", "a.PlainLoginModule required username='u';",
                            "a.PlainLoginModule required username='u' password='p",
                            "a.ScramLoginModule required username=u password=p tokenauth=true;",
                            "a.IAMLoginModule required;"}) {
        EXPECT_THROW(translate_jaas(bad), Invalid) << bad;
    }
}

TEST_F(Config, TheProducerLogsInAsTheConsumerDoes) {
    const auto p = pipeline(with_file(
        "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n"
        "sasl.jaas.config=a.PlainLoginModule required \\\n  username=\"u\" password=\"p\";"));
    for (const auto& properties : {p.consumer_properties, p.producer_properties}) {
        EXPECT_THAT(properties, IsSupersetOf({Pair("security.protocol", "sasl_ssl"),
                                              Pair("sasl.password", "p")}));
    }
}

TEST_F(Config, CredentialsNeverQuietlyGoUnused) {
    const std::string login = "sasl.username=u\nsasl.password=p\n";
    EXPECT_THAT(errors(with_file(login)), HasSubstr("unless security.protocol is SASL_SSL"));
    EXPECT_THAT(errors(with_file("ssl.ca.location=ca.pem")), HasSubstr("unless security.protocol"));
    EXPECT_THAT(read(with_file(login + "security.protocol=PLAINTEXT")).warnings,
                ElementsAre(HasSubstr("no effect")));
    EXPECT_THAT(errors(with_file(login + "security.protocol=SASL_SSL")),
                HasSubstr("needs sasl.mechanism"));
    EXPECT_THAT(errors(with_file("security.protocol=")), HasSubstr("is empty"));
}

TEST_F(Config, AStoreIsKnownByItsContents) {
    write("store", "-----BEGIN CERTIFICATE-----");
    EXPECT_EQ(consumer(with_file("security.protocol=SSL\nssl.truststore.location=store"))
                  .at("ssl.ca.location"),
              folder / "store");
    write("store", "\xFE\xED\xFE\xED");
    EXPECT_THAT(errors(with_file("security.protocol=SSL\nssl.truststore.location=store\n"
                                 "ssl.keystore.location=store\nssl.keystore.type=PKCS12")),
                AllOf(HasSubstr("keytool -list -rfc"), HasSubstr("keytool -importkeystore")));
}

TEST_F(Config, NoErrorShowsASecret) {
    for (const auto* lines : {
             "sasl.jaas.config=a.PlainLoginModule required password=\"hunter2",
             "sasl.jaas.config=a.PlainLoginModule required\n password=\"hunter2\";",
             "sasl.password=first\nhunter2",
             "sasl.pasword=hunter2",
             "session.timeout.ms=hunter2",
             "security.protocol=SSL\nssl.key.location=-----BEGIN KEY-----hunter2",
         }) {
        EXPECT_THAT(errors(with_file(lines)),
                    AllOf(HasSubstr("c.prop"), Not(HasSubstr("hunter2"))));
    }
    for (const auto* value : {"*hunter2", "!hunter2", "${hunter2!}", "{hunter2}", "\"hunter2"}) {
        EXPECT_THAT(errors(with(std::string{"properties:\n  sasl.password: "} + value)),
                    AllOf(HasSubstr("app.yaml"), Not(HasSubstr("hunter2"))));
    }
    EXPECT_THAT(errors(with("properties: {sasl.password:hunter2}")),
                AllOf(HasSubstr("sasl.password"), Not(HasSubstr("hunter2"))));
}

TEST_F(Config, NoEntryShowsASecret) {
    auto yaml = with_file(
        "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nssl.keystore.key=hunter2\n"
        "ssl.key.password=hunter2\nsasl.oauthbearer.token.endpoint.url=https://u:hunter2@idp/\n"
        "sasl.jaas.config=a.OAuthBearerLoginModule required clientId=i clientSecret=hunter2;");
    yaml.insert(yaml.find("plugin:"), "config: {dsn: hunter2, headers: {X: hunter2}}, ");
    const auto settings = read(yaml);
    for (const auto& entry : settings.entries) EXPECT_THAT(entry.value, Not(HasSubstr("hunter2")));
    EXPECT_THAT(settings.entries,
                Contains(testing::FieldsAre("pipelines.p.properties.ssl.key.password", "<hidden>",
                                            "c.properties:4")));
}

}  // namespace penstock::config
