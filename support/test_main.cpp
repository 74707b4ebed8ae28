// The main function of every test. Catch2's own exit codes cannot tell a skipped run from four failures
// before version 3.8, and call a run passed when only some of it was skipped.
#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include <support/exit_code.hpp>

namespace {

Catch::Counts test_cases;

struct tally : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;
  void testRunEnded(const Catch::TestRunStats& stats) override { test_cases = stats.totals.testCases; }
};

}  // namespace

CATCH_REGISTER_LISTENER(tally)

int main(int argc, char** argv) {
  Catch::Session session;
  session.configData().rngSeed = 1;
  const int status = session.run(argc, argv);
  if (test_cases.failed > 0) return 1;
  return test_cases.skipped > 0 ? support::skipped : status;
}
