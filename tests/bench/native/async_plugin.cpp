#include "shared.hpp"
#include "timer.hpp"
#include "work.hpp"

namespace {

/// A sleep becomes a timer. Other work is done, and finished, within the call.
class Async {
public:
    struct Shared : bench::Shared {
        using bench::Shared::Shared;

        bench::Timer<penstock::Completion> timer{
            std::chrono::microseconds{job.number("amount")}, [this](penstock::Completion& call) {
                board.finish(bench::label_of(call.record().value()));
                call.finish(penstock::done());
            }};
    };

    explicit Async(Shared& shared)
        : shared_{shared},
          work_{shared.job, shared.board, bench::Work::Values::Padded},
          sleeps_{shared.job.text("work") == "sleep"} {}

    void handle(const penstock::Record& record, penstock::Completion completion) {
        if (sleeps_) {
            shared_.board.start();
            shared_.timer.add(std::move(completion));
        } else {
            work_.handle(record.value());
            completion.finish(penstock::done());
        }
    }

private:
    Shared& shared_;
    bench::Work work_;
    bool sleeps_;
};

}  // namespace

PENSTOCK_PLUGIN(Async, "bench-async", "1")
