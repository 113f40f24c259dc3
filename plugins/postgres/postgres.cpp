// Writes records to a PostgreSQL table: a transaction a batch, and a connection a worker.

#include <penstock/plugin.hpp>

#include "failure.hpp"
#include "mapping.hpp"
#include "writer.hpp"

namespace postgres {

class Handler {
public:
    /// Enough for commits to overlap, and few enough for a server's usual 100 connections.
    static constexpr std::uint32_t default_concurrency = 4;
    /// The server's cost of starting a COPY and committing it is that of hundreds of rows.
    static constexpr std::size_t default_batch_records = 2'000;

    explicit Handler(penstock::Setup& setup) : mapping_{setup.config()}, writer_{mapping_} {}

    /// A rejected batch comes back in halves, until its bad record is alone.
    penstock::Outcome handle(penstock::Batch& batch, penstock::Context& call) try {
        writer_.write(batch, call);
        return penstock::done();
    } catch (const Failure& failure) {
        if (failure.kind == Failure::Kind::Data) return penstock::reject(failure.what());
        if (failure.kind == Failure::Kind::Raised) return penstock::retry(failure.what());
        return penstock::unavailable(failure.what());
    }

private:
    Mapping mapping_;
    Writer writer_;
};

}  // namespace postgres

PENSTOCK_PLUGIN(postgres::Handler, "postgres", PENSTOCK_VERSION)
