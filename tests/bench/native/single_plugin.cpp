#include "shared.hpp"
#include "work.hpp"

namespace {

class Single {
public:
    using Shared = bench::Shared;

    explicit Single(Shared& shared)
        : work_{shared.job, shared.board, bench::Work::Values::Padded} {}

    penstock::Outcome handle(const penstock::Record& record, penstock::Context& /*context*/) {
        return work_.handle(record.value()) ? penstock::done() : penstock::retry("the failing key");
    }

private:
    bench::Work work_;
};

}  // namespace

PENSTOCK_PLUGIN(Single, "bench-single", "1")
