#include "plugin/records_file.hpp"

#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

Sample only_sample(const std::string& text) { return parse_records(text, "r").samples.at(0); }

std::string complaint_about(const std::string& text) try {
    parse_records(text, "r");
    return "";
} catch (const RecordsError& error) {
    return error.what();
}

TEST(RecordsFile, ReadsWhatTheJsonlPluginWrites) {
    const Sample read = only_sample(
        R"({"topic":"t","partition":3,"offset":9,"timestamp":-1,"key":null,"value_base64":"/wA=",)"
        R"("headers":[{"name":"a","value":"\u00e9\""},{"name":"a","value":null}]})");
    EXPECT_EQ(std::tuple(read.topic, read.partition, read.offset, read.timestamp),
              std::tuple("t", 3, 9, -1));
    EXPECT_EQ(read.key, std::nullopt);
    EXPECT_EQ(read.value, std::string("\xFF\0", 2));
    EXPECT_EQ(read.headers.at(0).value, "é\"");
    EXPECT_EQ(read.headers.at(1).value, std::nullopt);
}

TEST(RecordsFile, APayloadWrittenAsJsonKeepsItsExactText) {
    const std::string payload = R"({"z": 1.10, "a": [12345678901234567890123, "},\\"]})";
    const Sample read =
        only_sample(R"({"key": 7, "value": )" + payload + R"( , "headers": {"n": 1}})");
    EXPECT_EQ(read.key, "7");
    EXPECT_EQ(read.value, payload);
    EXPECT_EQ(read.headers.at(0).value, "1");
}

TEST(RecordsFile, ReadsCommentsTimesAndNumbersAsPeopleWriteThem) {
    const Sample read = only_sample(
        "# orders\n // typed\n"
        R"({"partition": 3.0, "offset": "9", "timestamp": "1970-01-01T01:00:02+01:00"})");
    EXPECT_EQ(std::tuple(read.partition, read.offset, read.timestamp), std::tuple(3, 9, 2000));
    EXPECT_EQ(only_sample(R"({"dead_letter": {"error": "why"}, "key": "k"})").key, "k");
    EXPECT_EQ(only_sample(R"({"timestamp": 0})").timestamp, 0);
}

TEST(RecordsFile, ReadsTheSameHoweverItWasSaved) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        std::string text = R"({"value": "a"})";
        text.append(end).append(" ").append(end).append(R"({"expect": "reject"})");
        std::string wide = "\xFF\xFE";
        for (const char c : text) wide += {c, '\0'};
        for (const auto& saved : {text, text + end, "\xEF\xBB\xBF" + text, wide}) {
            const auto file = parse_records(saved, "r");
            ASSERT_EQ(file.samples.size(), 2);
            EXPECT_EQ(file.samples[0].value, "a");
            EXPECT_EQ(file.expectations[1].line, 3);
            EXPECT_EQ(file.expectations[1].verdict, Verdict::Reject);
        }
    }
}

TEST(RecordsFile, NamesTheLineAndTheCauseOfAFault) {
    const std::pair<std::string, std::string> faults[]{
        {R"({"value": secret})", "not valid JSON at column 11"},
        {"```json", "Markdown"},
        {R"({"value": NaN})", "no NaN"},
        {R"({"value": 1, })", "stray comma"},
        {R"({"timestamp": 1700000000.001})", "milliseconds"},
        {"{", "put each record on one line"},
        {"[{}]", "begins a JSON array"},
        {"7", "needs a JSON object"},
        {std::string{"{}\0{", 4}, "NUL"},
        {"{\"value\": \"\xE9\"}", "not UTF-8"},
        {R"({"expcet": "done"})", "unknown field \"expcet\""},
        {R"({"key": 1, "key": 2})", "\"key\" twice"},
        {R"({"key": 1, "key_base64": ""})", "keep one"},
        {R"({"value_base64": "?"})", "not Base64"},
        {R"({"partition": -1})", "partition must be a whole number"},
        {R"({"offset": 1e999})", "too large"},
        {R"({"topic": "a b"})", "topic must be"},
        {R"({"headers": [1]})", "each header"},
        {R"({"expect": "fine"})", "expect must be"},
        {R"({"value": )" + std::string(200, '[') + std::string(200, ']') + '}', "nested more"},
        {std::string(RecordsFile::most_line_bytes + 1, '{'), "longer than 16 MiB"}};
    for (const auto& [line, cause] : faults) {
        EXPECT_THAT(
            complaint_about("{}\n" + line),
            AllOf(::testing::StartsWith("r:2: "), HasSubstr(cause), Not(HasSubstr("secret"))));
    }
}

TEST(RecordsFile, AnEmptyOneCannotPass) {
    EXPECT_EQ(complaint_about(" \n"), "r: holds no records");
}

}  // namespace
}  // namespace penstock::plugin
