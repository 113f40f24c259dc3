// Also stands in for config/read_file.cpp: a path that the fuzzer makes up must never be opened.

#include <absl/strings/ascii.h>

#include <algorithm>

#include "config/settings.hpp"
#include "config/text.hpp"
#include "fuzzing.hpp"

namespace penstock {
namespace {

std::string_view every_file;

void check(const config::Pipeline& pipeline) {
    using fuzz::require;
    const auto& consumer = pipeline.consumer_properties;
    require(!pipeline.topics.empty() + pipeline.pattern.has_value() + !pipeline.assign.empty() == 1,
            "a pipeline has one source of records");
    require(pipeline.group || !pipeline.assign.empty(), "a subscriber has a group");
    require(consumer.contains("group.id") == pipeline.options.commit.enabled, "a group commits");
    require(!consumer.at("bootstrap.servers").empty(), "there are brokers");
    require(!pipeline.handler.plugin.empty(), "there is a plugin");
    require(pipeline.options.window.records >= pipeline.consumers, "each consumer has a window");
    for (const auto* name : {"enable.auto.commit", "auto.commit.enable", "auto.offset.reset"}) {
        require(!consumer.contains(name), "the client is never told to commit or to move");
    }
}

}  // namespace

std::string config::read_file(const std::filesystem::path&) { return std::string{every_file}; }

void fuzz::check_configuration(const std::string& yaml, std::string_view file) try {
    every_file = file;
    const auto settings = config::parse(yaml, "app.yaml", "/");
    require(!settings.pipelines.empty(), "there is a pipeline");
    std::ranges::for_each(settings.pipelines, check);
} catch (const config::Error& error) {
    const std::string_view message = error.what();
    const auto is_raw = [](char c) { return c != '\n' && absl::ascii_iscntrl(c); };
    require(!message.empty() && std::ranges::none_of(message, is_raw), "an error is printable");
}

}  // namespace penstock
