// Short ways to run a lambda as a kernel, and to see how the emulator stops.
#pragma once

#include <hip/hip_runtime.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <functional>
#include <string>
#include <vector>

inline const int wave = static_cast<int>(__builtin_amdgcn_wavefrontsize());

inline mfmafrag_emulator::detail::run_settings& settings = mfmafrag_emulator::detail::settings();
// Lambdas reach the host's variables. memory_test.hip turns this off again.
inline const bool reaches_the_host = settings.allows_host_memory = true;

// While it lives, the emulator takes lanes with one call stack to be together, and scales to be in vector registers.
struct guessing {
  guessing() { settings.allows_guesses = true; }
  ~guessing() { settings.allows_guesses = false; }
  guessing(const guessing&) = delete;
  guessing& operator=(const guessing&) = delete;
};

inline __global__ void body_kernel(const std::function<void(int)>* body) { (*body)(static_cast<int>(threadIdx.x)); }

// Runs body(thread) in one block.
inline void run(const std::function<void(int)>& body, int threads = wave) {
  hipLaunchKernelGGL(body_kernel, 1, threads, 0, nullptr, &body);
}

// What `value` gives in each thread of one block.
inline std::vector<double> on_device(const std::function<double(int)>& value, int threads = wave) {
  std::vector<double> results(threads);
  run([&](int thread) { results[thread] = value(thread); }, threads);
  return results;
}

inline std::vector<double> for_each_lane(const std::function<double(int)>& value, int threads = wave) {
  std::vector<double> results(threads);
  for (int thread = 0; thread < threads; ++thread) results[thread] = value(thread);
  return results;
}

// Compares two expressions in `lane`: one evaluated in a kernel, one on the host.
#define CHECK_LANES(actual, expected)                                               \
  CHECK(on_device([&]([[maybe_unused]] int lane) -> double { return (actual); }) == \
        for_each_lane([&]([[maybe_unused]] int lane) -> double { return (expected); }))

struct outcome {
  bool failed;
  std::string message;
};

// Runs `action` in a child process, and returns what it wrote to `stream`.
inline outcome outcome_of(const std::function<void()>& action, int stream = STDERR_FILENO) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  std::fflush(nullptr);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGABRT, SIG_DFL);
    dup2(ends[1], stream);
    action();
    std::fflush(nullptr);
    _exit(0);
  }
  close(ends[1]);
  std::string message;
  char buffer[512];
  for (ssize_t length = 0; (length = read(ends[0], buffer, sizeof(buffer))) > 0;) message.append(buffer, length);
  close(ends[0]);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {status != 0, message};
}

// The same for an action that must fail.
inline std::string failure_of(const std::function<void()>& action) {
  const outcome result = outcome_of(action);
  REQUIRE(result.failed);
  return result.message;
}

inline std::string stop_of(const std::function<void(int)>& body, int threads = wave) {
  return failure_of([&] { run(body, threads); });
}

inline auto says(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

template <class T, int Length>
struct vector_type {
  using type __attribute__((vector_size(sizeof(T) * Length))) = T;
};
template <class T, int Length>
using vec = typename vector_type<T, Length>::type;

template <class T, int Length>
vec<T, Length> splat(double value) {
  vec<T, Length> result{};
  for (int index = 0; index < Length; ++index) result[index] = static_cast<T>(value);
  return result;
}
