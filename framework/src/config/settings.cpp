#include "config/settings.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "config/document.hpp"
#include "config/limits.hpp"
#include "config/pipeline.hpp"
#include "config/text.hpp"
#include "config/translate.hpp"

namespace penstock::config {
namespace {

PropertySet shared_properties(FileDraft& file, Report& report) {
    const auto& directory = file.settings.directory;
    auto shared = translate(properties_of(file.properties, report), directory, report);
    if (file.properties_file.empty()) return shared;
    const auto path = (directory / file.properties_file).lexically_normal();
    std::string bytes;
    try {
        bytes = read_file(path);
    } catch (const Invalid& fault) {
        // Going on would only report as missing whatever that file holds.
        report.fail(file.places["kafka.properties_file"],
                    absl::StrCat("kafka.properties_file ", path.string(), " ", fault.what()));
    }
    const auto written = parse_properties(bytes, file.properties_file, report);
    shared.entries.merge(translate(written, path.parent_path(), report).entries);
    return shared;
}

bool share(const Pipeline& one, const Pipeline& other, const std::string& property) {
    const auto mine = one.consumer_properties.find(property);
    const auto theirs = other.consumer_properties.find(property);
    return mine != one.consumer_properties.end() && theirs != other.consumer_properties.end() &&
           mine->second == theirs->second;
}

/// Copying a pipeline and leaving its group as it was is an easy slip.
void check_against(const Pipeline& earlier, const Pipeline& added, const std::string& place,
                   Report& report) {
    if (!share(earlier, added, "bootstrap.servers") || !share(earlier, added, "group.id")) return;
    const auto both = absl::StrCat("pipelines ", quoted_name(earlier.name), " and ",
                                   quoted_name(added.name), " are in one group");
    const std::set<std::string_view> topics{earlier.topics.begin(), earlier.topics.end()};
    const auto is_shared = [&](const std::string& topic) { return topics.contains(topic); };
    if (share(earlier, added, "group.instance.id")) {
        report.error(place, both + " with one group.instance.id, so would fence each other");
    } else if (std::ranges::any_of(added.topics, is_shared) ||
               (added.pattern && added.pattern == earlier.pattern)) {
        report.warning(place, both +
                                  ", so each gets only some of the records; give each its own "
                                  "group if both should get all");
    }
}

void add_pipelines(const Node& root, FileDraft& file, Report& report) {
    const auto shared = shared_properties(file, report);
    if (file.pipelines == nullptr || file.pipelines->children.empty()) {
        if (file.pipelines == nullptr && file.places.contains("pipelines")) return;
        report.error(root.place,
                     "the file needs at least one pipeline, such as `pipelines: {payments: "
                     "{group: payments, topics: [orders], handler: {plugin: jsonl}}}`");
        return;
    }
    if (file.pipelines->children.size() > limits::pipelines) {
        report.fail(file.pipelines->place,
                    absl::StrCat("past the limit of ", limits::pipelines, " pipelines"));
    }
    const auto& pipelines = file.settings.pipelines;
    for (const auto& node : file.pipelines->children) {
        const auto before = pipelines.size();
        add_pipeline(node, shared, file, report);
        for (std::size_t i = 0; i < before && before < pipelines.size(); ++i) {
            check_against(pipelines[i], pipelines.back(), node.key_place, report);
        }
    }
}

}  // namespace

Settings load(const std::filesystem::path& file) {
    Report report;
    std::string yaml;
    report.attempt(file.string(), "the file", [&] { yaml = read_file(file); });
    report.throw_if_failed();
    return parse(yaml, file.string(), std::filesystem::absolute(file).parent_path());
}

Settings parse(const std::string& yaml, const std::string& name,
               const std::filesystem::path& directory) {
    Report report;
    FileDraft file;
    auto& settings = file.settings;
    settings.directory = std::filesystem::absolute(directory.empty() ? "." : directory);
    const auto root = read_document(yaml, name, settings.directory, report);
    const auto keys = keys_of(file);
    file.places = read_keys(root, keys, report);
    add_entries(keys, file.places, "", settings.entries);
    add_pipelines(root, file, report);
    report.throw_if_failed();
    settings.notices = report.notices();
    settings.warnings = report.warnings();
    return std::move(settings);
}

}  // namespace penstock::config
