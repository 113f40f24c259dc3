#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "config/settings.hpp"

namespace penstock::config {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;

/// Reads configurations in a folder of the test's own.
class Config : public testing::Test {
protected:
    Config() { std::filesystem::create_directories(folder); }
    ~Config() override { std::filesystem::remove_all(folder); }

    void write(const std::string& name, const std::string& bytes) const {
        std::ofstream{folder / name, std::ios::binary} << bytes;
    }

    /// A whole file, whose pipeline has `keys` from line 7 on.
    static std::string with(const std::string& keys) {
        std::string yaml =
            "kafka: {brokers: a:9092}\npipelines:\n  p:\n    group: g\n    topics: [t]\n"
            "    handler: {plugin: jsonl}\n    ";
        for (const char c : keys) yaml += c == '\n' ? "\n    " : std::string{c};
        return yaml + "\n";
    }

    /// A whole file, whose properties file has these lines.
    [[nodiscard]] std::string with_file(const std::string& lines,
                                        const std::string& keys = "") const {
        write("c.properties", lines);
        return with(keys).insert(8, "properties_file: c.properties, ");
    }

    [[nodiscard]] Settings read(const std::string& yaml) const {
        return parse(yaml, "app.yaml", folder);
    }

    [[nodiscard]] Pipeline pipeline(const std::string& yaml) const {
        return read(yaml).pipelines.at(0);
    }

    [[nodiscard]] Properties consumer(const std::string& yaml) const {
        return pipeline(yaml).consumer_properties;
    }

    [[nodiscard]] std::string errors(const std::string& yaml) const {
        try {
            static_cast<void>(read(yaml));
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }

    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("penstock-config-" + std::to_string(getpid()));
};

}  // namespace penstock::config
