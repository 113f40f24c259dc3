#pragma once

#include <vector>

#include "observe/diagnosis.hpp"
#include "observe/observed.hpp"

namespace penstock::observe {

using Pipelines = std::vector<Observed*>;

/// A running pipeline's diagnosis, as of the moment that this is made.
struct Report : Diagnosis {
    explicit Report(const Observed& observed)
        : Diagnosis{diagnose(observed.snapshots(), observed.settings().options,
                             core::Time::clock::now())},
          pipeline{observed} {}

    const Observed& pipeline;
};

}  // namespace penstock::observe
