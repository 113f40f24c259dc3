#include "shared.hpp"
#include "work.hpp"

namespace {

/// Sleeps once a call, as a bulk write would. Other work is done for each record.
class Batched {
public:
    using Shared = bench::Shared;

    explicit Batched(Shared& shared)
        : board_{shared.board},
          work_{shared.job, shared.board, bench::Work::Values::Padded},
          sleeps_{shared.job.text("work") == "sleep"} {}

    penstock::Outcome handle(penstock::Batch& batch, penstock::Context& /*context*/) {
        board_.start();
        if (sleeps_) work_.perform({});
        for (const penstock::Record& record : batch) {
            if (!sleeps_) work_.perform(record.value());
            board_.finish(bench::label_of(record.value()));
        }
        return penstock::done();
    }

private:
    bench::Board& board_;
    bench::Work work_;
    bool sleeps_;
};

}  // namespace

PENSTOCK_PLUGIN(Batched, "bench-batch", "1")
