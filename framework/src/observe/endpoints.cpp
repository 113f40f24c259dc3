#include "observe/endpoints.hpp"

#include "observe/health.hpp"
#include "observe/metrics.hpp"
#include "observe/status.hpp"
#include "observe/text.hpp"

namespace penstock::observe {
namespace {

template <typename WhyNot>
Response probe(const Pipelines& pipelines, WhyNot why_not) {
    std::string faults;
    for (const auto* pipeline : pipelines) {
        if (const auto why = why_not(*pipeline)) {
            faults += printable(pipeline->settings().name) + ": " + *why + '\n';
        }
    }
    return faults.empty() ? Response{200, "ok\n"} : Response{503, faults};
}

}  // namespace

Response answer_read_only(const Pipelines& pipelines, const Request& request) {
    if (request.method != "GET" && request.method != "HEAD") {
        return {405, "This port is read-only. The penstock command acts on a running worker.\n"};
    }
    if (request.path == "/metrics") {
        return {200, metrics_text(pipelines), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (request.path == "/status") return {200, status_json(pipelines), "application/json"};
    if (request.path == "/livez") {
        return probe(pipelines, [](const Observed& each) {
            return why_not_live(each.snapshots(), each.settings().options.timeout,
                                core::Time::clock::now());
        });
    }
    if (request.path == "/readyz") {
        return probe(pipelines,
                     [](const Observed& each) { return why_not_ready(each.snapshots()); });
    }
    return {404, "Try /metrics, /livez, /readyz or /status.\n"};
}

}  // namespace penstock::observe
