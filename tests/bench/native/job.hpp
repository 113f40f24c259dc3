#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {

using Properties = std::map<std::string, std::string, std::less<>>;

/// What one run is to do: a file of `name=value` lines, written by the harness.
class Job {
public:
    explicit Job(const std::string& path) {
        std::ifstream file{path};
        if (!file) throw std::runtime_error{"cannot read " + path};
        for (std::string name, value; std::getline(file, name, '=') && std::getline(file, value);) {
            values_[name] = value;
        }
    }

    const std::string& text(const std::string& name) const {
        const auto found = values_.find(name);
        if (found == values_.end()) throw std::runtime_error{"the job has no " + name};
        return found->second;
    }

    std::int64_t number(const std::string& name) const { return std::stoll(text(name)); }

    /// The settings whose names start with `prefix`, without it.
    Properties under(std::string_view prefix) const {
        Properties found;
        for (const auto& [name, value] : values_) {
            if (name.starts_with(prefix)) found[name.substr(prefix.size())] = value;
        }
        return found;
    }

private:
    Properties values_;
};

}  // namespace bench
