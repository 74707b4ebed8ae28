# Each sample verifies its result, so each is a test too.
