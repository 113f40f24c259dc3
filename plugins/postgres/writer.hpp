#pragma once

#include <chrono>
#include <penstock/plugin.hpp>

#include "changes.hpp"
#include "connection.hpp"
#include "mapping.hpp"
#include "table.hpp"

namespace postgres {

/// Writes batches over one connection, each in one transaction. Owned by one worker.
///
/// COPY is much faster than an upsert, and does the same while every row is new. So it is tried
/// first, and the upsert has the last word on any batch that it refuses. Each refusal in a row
/// doubles the number of batches that go straight to the upsert.
class Writer {
public:
    explicit Writer(const Mapping& mapping) : mapping_{mapping}, connection_{mapping.dsn} {}

    /// Throws `Failure` or `penstock::Undecodable`.
    void write(const penstock::Batch& batch, const penstock::Context& call);

private:
    void attempt(const penstock::Batch& batch, const penstock::Context& call);
    /// True if the table has changed.
    bool describe(const penstock::Context& call);
    /// False if the server refused the rows.
    bool copy(const penstock::Context& call);
    void upsert(const penstock::Context& call);

    const Mapping& mapping_;
    Connection connection_;
    Table table_;
    std::chrono::steady_clock::time_point described_at_;
    Changes changes_;
    /// Only an upsert proves that a unique index stands behind `conflict`, so one comes first.
    bool upsert_works_ = false;
    int upserts_due_ = 0;
    int penalty_ = 1;
};

}  // namespace postgres
