// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

inline void expect(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "No longer true: %s\n", claim);
  std::exit(EXIT_FAILURE);
}

template <class Function>
bool is_refused(Function function) {
  try {
    function();
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
}
