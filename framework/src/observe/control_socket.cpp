#include "observe/control_socket.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "kafka/group_owners.hpp"
#include "observe/control_protocol.hpp"
#include "observe/endpoints.hpp"
#include "observe/socket_folder.hpp"
#include "observe/text.hpp"

namespace penstock::observe {
namespace {

using namespace std::chrono_literals;
using core::Command;
using Effects = std::vector<core::Effect>;

Response line(Reply code, std::string_view text) { return {code, printable(text) + '\n'}; }

Response holdings(const Pipelines& pipelines) {
    Response out;
    for (const auto* pipeline : pipelines) {
        out.body += "pipeline " + printable(pipeline->settings().name) + '\n';
        const Report report{*pipeline};
        for (const auto& each : report.partitions) {
            out.body += "partition " + each.facts->id.name() + '\n';
        }
    }
    return out;
}

Pipelines addressees(Pipelines pipelines, const Order& order) {
    std::erase_if(pipelines, [&](const Observed* each) {
        const auto& settings = each->settings();
        return order.pipeline.value_or(settings.name) != settings.name ||
               (order.command.topic && !settings.reads(*order.command.topic));
    });
    return pipelines;
}

bool owns_any(const Observed& pipeline, const Command& command) {
    const Report report{pipeline};
    return std::ranges::any_of(report.partitions,
                               [&](const auto& each) { return command.covers(each.facts->id); });
}

/// Absent if the polling threads do not answer in time.
std::optional<Effects> submit(Observed& pipeline, const Command& command,
                              const std::stop_token& closing) {
    const auto promise = std::make_shared<std::promise<Effects>>();
    auto answer = promise->get_future();
    pipeline.submit(command,
                    [promise](Effects effects) { promise->set_value(std::move(effects)); });
    const auto deadline = core::Time::clock::now() + 15s;
    while (answer.wait_for(20ms) != std::future_status::ready) {
        if (closing.stop_requested() || core::Time::clock::now() > deadline) return {};
    }
    return answer.get();
}

/// Says who else in the pipeline's group owns what the command covers.
std::string owners(const config::Pipeline& settings, const Command& command,
                   const std::stop_token& closing) {
    if (!settings.group || !settings.assign.empty()) return "";
    std::string text;
    try {
        for (const auto& [partition, member] :
             kafka::group_owners(settings.producer_properties, *settings.group, closing)) {
            if (!command.covers(partition)) continue;
            text += printable(fmt::format("{} is owned by {}", partition.name(), member)) + '\n';
        }
    } catch (const std::runtime_error& error) {
        return printable(fmt::format("could not ask group {} for the owner: {}", *settings.group,
                                     error.what())) +
               '\n';
    }
    return text.empty() ? "no member of group " + printable(*settings.group) + " owns it now\n"
                        : text;
}

Response not_owned(const Pipelines& pipelines, const Command& command,
                   const std::stop_token& closing) {
    if (!command.topic) return line(NotOwned, "this worker owns no partitions");
    auto out =
        line(NotOwned, command.partition ? fmt::format("this worker does not own {}/{}",
                                                       *command.topic, *command.partition)
                                         : "this worker owns no partition of " + *command.topic);
    for (const auto* each : pipelines) out.body += owners(each->settings(), command, closing);
    return out;
}

Response carry_out(const Pipelines& pipelines, const Command& command,
                   const std::stop_token& closing) {
    Response out;
    for (auto* pipeline : pipelines) {
        const auto prefix = pipelines.size() > 1 ? '[' + pipeline->settings().name + "] " : "";
        auto effects = submit(*pipeline, command, closing);
        if (!effects) {
            out.code = Unanswered;
            out.body += printable(prefix) + "no answer yet; the command may still take effect\n";
            return out;
        }
        std::ranges::stable_sort(*effects, {}, &core::Effect::partition);
        for (const auto& [partition, refused, text] : *effects) {
            if (refused) out.code = Refused;
            out.body += printable(fmt::format("{}{}: {}{}", prefix, partition.name(),
                                              refused ? "refused: " : "", text));
            out.body += '\n';
        }
    }
    return out.body.empty() ? not_owned(pipelines, command, closing) : out;
}

Response obey(const Pipelines& all, const Order& order, const std::stop_token& closing) {
    const auto& command = order.command;
    auto pipelines = addressees(all, order);
    if (pipelines.empty()) {
        const auto which = order.pipeline ? " named " + *order.pipeline : "";
        const auto what = command.topic ? " that reads " + *command.topic : "";
        return line(Unclear, "this worker has no pipeline" + which + what);
    }
    if (command.kind != Command::Kind::Seek && command.kind != Command::Kind::Skip) {
        return carry_out(pipelines, command, closing);
    }

    // These two give records up, so they never act on more than the one pipeline that was meant.
    auto owning = pipelines;
    std::erase_if(owning, [&](const Observed* each) { return !owns_any(*each, command); });
    if (owning.size() > 1) {
        std::vector<std::string> names;
        for (const auto* each : owning) names.push_back(each->settings().name);
        return line(Unclear, fmt::format("several pipelines read it; choose with --pipeline: {}",
                                         fmt::join(names, ", ")));
    }
    // A partition may be newer than the snapshots, and a sole pipeline can say so itself.
    if (pipelines.size() == 1) return carry_out(pipelines, command, closing);
    return owning.empty() ? not_owned(pipelines, command, closing)
                          : carry_out(owning, command, closing);
}

Response answer(const Pipelines& pipelines, const Request& request,
                const std::stop_token& closing) {
    if (request.path == holdings_path) return holdings(pipelines);
    if (request.path != command_path || request.method != "POST") {
        return answer_read_only(pipelines, request);
    }
    const auto order = decode(request);
    return order ? obey(pipelines, *order, closing)
                 : line(Unclear, "the worker does not understand this command");
}

}  // namespace

ControlSocket::ControlSocket(const Pipelines& pipelines)
    : path_{claim_socket()},
      server_{path_, [pipelines, closing = closing_.get_token()](const Request& request) {
                  return answer(pipelines, request, closing);
              }} {
    chmod(path_.c_str(), S_IRUSR | S_IWUSR);
}

ControlSocket::~ControlSocket() {
    closing_.request_stop();
    unlink(path_.c_str());
}

}  // namespace penstock::observe
