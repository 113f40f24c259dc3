#!/usr/bin/env bash
# Shows that the simulation can fail: plants bugs in a scratch copy of the core, one at a time, and
# requires it to catch each. Run it as `./dev exec scripts/mutants.sh [REGEX]`, where REGEX
# selects bugs by name.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

selection=${1:-.}
seeds=10000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
survivors=0

git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch"
cd "$scratch"
# A planted bug can leave a function unused.
cmake --preset release --compile-no-warning-as-error >/dev/null

build() {
  cmake --build build/release --target simulation >build.log || { cat build.log >&2 && exit 2; }
}

simulate() { timeout 300 build/release/bin/simulation 1 "$seeds" >verdict 2>&1; }

# Replaces the text RIGHT, which must be in FILE once, by WRONG.
mutant() {
  local name=$1 file=framework/src/core/$2 right=$3 wrong=$4 source
  [[ $name =~ $selection ]] || return 0
  source=$(<"$file")
  if [[ $source != *"$right"* || $source == *"$right"*"$right"* ]]; then
    echo "$name: $file must have this exactly once: $right" >&2
    exit 2
  fi
  printf '%s\n' "${source/"$right"/"$wrong"}" >"$file"
  build
  if simulate; then
    echo "SURVIVED  $name"
    survivors=$((survivors + 1))
  else
    echo "caught    $name: $(head -n 2 verdict | sed 's/ failed: .*//; s/^ *broken:/-/' | paste -sd ' ')"
  fi
  printf '%s\n' "$source" >"$file"
}

build
simulate || { cat verdict && echo "The simulation fails with no bug planted." && exit 2; }

mutant "commit the highest finished offset" committer.cpp \
  'const Checkpoint checkpoint = partition.tracker.checkpoint();' \
  'Checkpoint checkpoint = partition.tracker.checkpoint();
   if (!checkpoint.finished.empty()) checkpoint = {.offset = checkpoint.finished.back().end};'
mutant "accept a stale completion" scheduler.cpp \
  'record.verdict = record.voided ||' \
  'if (abandoned(record) && result.verdict == Verdict::Done) {
       for (Record& entry : record.home->tracker.unfinished()) {
           if (entry.position != record.position || entry.stage != Stage::Waiting) continue;
           entry.stage = Stage::Settled;
           entry.verdict = Verdict::Done;
       }
   }
   record.verdict = record.voided ||'
mutant "leak a window slot" scheduler.cpp \
  'window_.remove(partition.share, record.bytes);' ''
mutant "release a key when its partition is lost" scheduler.cpp \
  'for (Record* leader : leaders) lanes_.prune(*leader, leaves);' \
  'for (Record* leader : leaders) lanes_.prune(*leader, [](auto& r) { return abandoned(r); });
   for (Record& r : partition.abandoned) r.lane = 0, r.leads = true, r.next_in_lane = nullptr;'
mutant "do not void the followers of a failure" scheduler.cpp \
  'if (is_failure(record.verdict)) void_followers(record);' ''
mutant "finish a record whose dead letter was refused" scheduler.cpp \
  'if (written) {' 'if (true) {'
mutant "forget ranges from the lowest" commit_metadata.cpp \
  'if (writer.bits() + GammaWriter::cost(gap) + GammaWriter::cost(length) > room) break;' \
  'if (limit < max_metadata_size && &range != &checkpoint.finished.back()) continue;
   if (writer.bits() + GammaWriter::cost(gap) + GammaWriter::cost(length) > room) break;'
mutant "trust ranges after a truncation" offset_tracker.cpp \
  'if (newest != newest_) inherited_.clear();' ''
mutant "take a failed commit for accepted" committer.cpp \
  'answer.kind == CommitAnswer::Kind::Accepted' 'answer.kind <= CommitAnswer::Kind::Failed'
mutant "hand over with calls running" engine.cpp \
  'if (record.in_use()) return true;' ''
mutant "sleep through a linger" dispatcher.cpp \
  'wake_at = due_at;' ''
mutant "never recall a loan" engine.cpp \
  'recall_loan(*partition);' ''

((survivors == 0))
