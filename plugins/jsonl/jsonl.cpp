// Appends each record to a file, or to standard output, as a line of JSON.

#include <penstock/plugin.hpp>
#include <system_error>

#include "line_buffer.hpp"
#include "output.hpp"

namespace jsonl {

class Handler {
public:
    using Shared = Output;

    explicit Handler(Output& output) : output_{output} {}

    penstock::Outcome handle(penstock::Batch& batch, penstock::Context&) try {
        lines_.clear();
        for (const penstock::Record& record : batch) lines_.append(record);
        output_.write(lines_.text());
        return penstock::done();
    } catch (const std::system_error& error) {
        // A full disk or a closed pipe is no record's fault.
        return penstock::unavailable(error.what());
    }

private:
    Output& output_;
    LineBuffer lines_;
};

}  // namespace jsonl

PENSTOCK_PLUGIN(jsonl::Handler, "jsonl", PENSTOCK_VERSION)
