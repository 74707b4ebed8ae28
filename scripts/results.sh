# shellcheck shell=bash
# Reads what `ctest --output-junit` writes. An outcome is a line such as "passed gemm_test.gfx942".

# outcomes_in JUNIT_FILE. CTest also marks a program that is missing as skipped; here that is a failure.
outcomes_in() {
  awk -F'"' '
    /<testcase /               { name = $2; outcome = /status="run"/ ? "passed" : "failed" }
    /<skipped message="SKIP_/  { outcome = "skipped" }
    /<\/testcase>/             { print outcome, name }' "$1"
}

# output_of TEST JUNIT_FILE: what the test printed, still escaped for HTML.
output_of() {
  awk -F'"' -v test="$1" '
    /<testcase /                    { name = $2 }
    sub(/.*<system-out>/, "")       { inside = name == test }
    sub(/<\/system-out>.*/, "")     { if (inside && $0 != "") print; inside = 0 }
    inside' "$2"
}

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
