// The JSON Schema and the reference are written from the tables that the parser uses. After
// changing a table, run these tests with PENSTOCK_UPDATE=1 to write the schema again.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "config/java_names.hpp"
#include "config/keys.hpp"
#include "config/text.hpp"
#include "fixture.hpp"

namespace penstock::config {
namespace {

using Json = nlohmann::ordered_json;

const std::filesystem::path source{PENSTOCK_SOURCE};

Json closed_map() { return {{"type", {"object", "null"}}, {"additionalProperties", false}}; }

Json schema_of(const Key& key) {
    Json schema{{"description", key.description}};
    schema["anyOf"] = {Json::parse(key.field.schema), {{"$ref", "#/definitions/substitution"}}};
    if (const auto text = key.field.show(); !text.empty()) {
        schema["default"] = Json::accept(text) ? Json::parse(text) : Json(text);
    }
    return schema;
}

Json schema_of(const std::vector<Key>& keys) {
    Json root = closed_map();
    root["patternProperties"] = {{"^x-", true}};
    for (const auto& key : keys) {
        Json* schema = &root;
        for (const std::string_view name : absl::StrSplit(key.path, '.')) {
            if (schema->is_null()) *schema = closed_map();
            schema = &(*schema)["properties"][name];
        }
        *schema = schema_of(key);
    }
    return root;
}

Json whole_schema() {
    FileDraft file;
    PipelineDraft draft;
    const auto requires_key = [](const char* name) { return Json{{"required", {name}}}; };
    auto pipeline = schema_of(keys_of(draft));
    pipeline.update(requires_key("handler"));
    pipeline["properties"]["handler"].update(requires_key("plugin"));
    pipeline["oneOf"] = {requires_key("topics"), requires_key("pattern"), requires_key("assign")};

    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", "Penstock configuration"}};
    schema.update(schema_of(keys_of(file)));
    schema.update(requires_key("pipelines"));
    schema["properties"]["pipelines"]["additionalProperties"]["$ref"] = "#/definitions/pipeline";
    schema["definitions"] = {{"pipeline", pipeline},
                             {"substitution", {{"type", "string"}, {"pattern", R"(\$\{.+\})"}}}};
    return schema;
}

std::string table_of(const std::vector<Key>& keys) {
    std::string table = "| Key | Default | Meaning |\n|---|---|---|\n";
    for (const auto& [path, field, description] : keys) {
        const auto value = field.show().empty() ? "" : "`" + field.show() + "` ";
        absl::StrAppend(&table, "| `", path, "` | ", value, "| ", description, " |\n");
    }
    return table + "\n";
}

void expect_in(const std::string& page, const std::string& text) {
    EXPECT_NE(read_file(source / page).find(text), std::string::npos) << page << " lacks\n" << text;
}

}  // namespace

TEST(Reference, TheSchemaHasTheParsersKeys) {
    const auto file = source / "config/penstock.schema.json";
    const auto expected = whole_schema().dump(2) + "\n";
    if (std::getenv("PENSTOCK_UPDATE") != nullptr) std::ofstream{file} << expected;
    EXPECT_TRUE(read_file(file) == expected) << "run this test with PENSTOCK_UPDATE=1";
}

TEST(Reference, TheManualHasTheParsersKeysAndDefaults) {
    FileDraft file;
    PipelineDraft pipeline;
    expect_in("docs/configuration.md", table_of(keys_of(file)));
    expect_in("docs/configuration.md", table_of(keys_of(pipeline)));
}

TEST(Reference, TheManualHasEveryPropertyThatIsNotPassedOn) {
    const auto expect_name = [](std::string_view name) {
        expect_in("docs/migrating.md", absl::StrCat("`", name, name.ends_with('.') ? "*`" : "`"));
    };
    for (const auto& rename : renames) {
        expect_in("docs/migrating.md", absl::StrCat("| `", rename.from, "` | `", rename.to, "`"));
    }
    std::ranges::for_each(java_only, expect_name);
    std::ranges::for_each(fixed_by_penstock, expect_name);
    std::ranges::for_each(refusals, expect_name, &Refusal::name);
}

}  // namespace penstock::config
