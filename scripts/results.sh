# shellcheck shell=bash
# The outcomes of tests. An outcome is a line such as "passed gemm_test.gfx942".

junit_reader=$(realpath "$(dirname "${BASH_SOURCE[0]}")/junit.py")

# outcomes_in JUNIT_FILE
outcomes_in() { python3 "$junit_reader" "$1" || echo "failed results"; }

# output_of TEST JUNIT_FILE
output_of() { python3 "$junit_reader" "$2" --output-of="$1"; }

# Counts the outcomes on its input.
count_outcomes() {
  awk '{ ++count[$1] } END { printf "%d passed, %d failed, %d skipped\n", count["passed"], count["failed"], count["skipped"] }'
}

# outcome_for EXIT_STATUS
outcome_for() {
  case $1 in
    0) echo passed ;;
    77) echo skipped ;;
    *) echo failed ;;
  esac
}
