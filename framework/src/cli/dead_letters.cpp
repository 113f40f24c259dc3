#include <absl/strings/escaping.h>
#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>
#include <penstock/sdk/decode.hpp>

#include "cli/commands.hpp"
#include "cli/letter_box.hpp"
#include "cli/replay.hpp"
#include "config/units.hpp"
#include "observe/text.hpp"

namespace penstock::cli {
namespace {

using Json = nlohmann::ordered_json;

/// In the format of the `jsonl` plugin.
void put(Json& object, const std::string& name, std::string_view bytes) {
    if (is_null(bytes)) {
        object[name] = nullptr;
    } else if (is_utf8(bytes)) {
        object[name] = bytes;
    } else {
        object[name + "_base64"] = absl::Base64Escape(bytes);
    }
}

void print_json(const Letter& letter, bool replayed) {
    Json line{{"topic", letter.topic},
              {"partition", letter.partition},
              {"offset", letter.offset},
              {"timestamp", letter.timestamp}};
    put(line, "key", core::text(letter.stored.key));
    put(line, "value", core::text(letter.stored.value));
    Json& headers = line["headers"] = Json::array();
    for (const auto& [name, value] : letter.headers) {
        put(headers.emplace_back(), "name", core::text(name));
        put(headers.back(), "value", core::text(value));
    }
    line["dead_letter"] = {{"partition", letter.stored.partition},
                           {"offset", letter.stored.offset},
                           {"timestamp", letter.stored.timestamp},
                           {"group", letter.group},
                           {"attempts", letter.attempts},
                           {"error", letter.error},
                           {"replayed", replayed}};
    fmt::print("{}\n", line.dump(-1, ' ', true, Json::error_handler_t::replace));
}

void print_row(const Letter& letter, bool replayed, bool first) {
    static constexpr std::string_view layout = "{:<32}  {:<24}  {:>8}  {:<8}  {}\n";
    if (first) fmt::print(layout, "RECORD", "WRITTEN", "ATTEMPTS", "STATE", "ERROR");
    const auto id =
        fmt::format("{}/{}@{}", observe::printable(letter.topic), letter.partition, letter.offset);
    fmt::print(layout, id, config::format_time(letter.stored.timestamp), letter.attempts,
               replayed ? "replayed" : "waiting", observe::excerpt(letter.error));
}

}  // namespace

Exit list_dead_letters(const DeadLetterArguments& arguments) {
    const LetterBox box{config::load(arguments.file), arguments};
    if (arguments.limit == 0) return Exit::Clean;
    std::size_t count = 0;
    box.each(true, [&](const Letter& letter, bool replayed) {
        if (arguments.json) {
            print_json(letter, replayed);
        } else {
            print_row(letter, replayed, count == 0);
        }
        return ++count != arguments.limit;
    });
    if (count == 0) fmt::print(stderr, "no such dead letters in {}\n", box.topic());
    return Exit::Clean;
}

Exit replay_dead_letters(const DeadLetterArguments& arguments) {
    const config::Settings settings = config::load(arguments.file);
    const LetterBox box{settings, arguments};
    if (arguments.execute) return replay(settings, box);
    std::size_t count = 0;
    box.each(false, [&](const Letter& letter, bool replayed) {
        print_row(letter, replayed, count++ == 0);
        return true;
    });
    fmt::print("{} to replay from {}{}\n", count, box.topic(),
               count > 0 ? ". This was a preview: add --execute to run them" : "");
    return Exit::Clean;
}

}  // namespace penstock::cli
