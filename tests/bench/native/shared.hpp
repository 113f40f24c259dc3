#pragma once

#include <penstock/plugin.hpp>

#include "board.hpp"

namespace bench {

/// What a plugin's instances share: the job that its configuration names, and that job's board.
struct Shared {
    explicit Shared(penstock::Setup& setup) : job{setup.config().string("job")}, board{job} {}

    Job job;
    Board board;
};

}  // namespace bench
