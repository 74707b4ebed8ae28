// The threads that run a grid's blocks, and the order that makes every run give the same result.
//
// Blocks are handed out in order. One that is about to do what other blocks or the user can see in passing, such as
// a global atomic, first waits for its turn: until all earlier blocks have ended or wait at a grid's barrier.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <new>
#include <string>

namespace mfmafrag_emulator::detail {

// One that another thread holds while it waits for this one. It starts as no zero, for the reason at per_thread.
inline thread_local const void* borrowed_mutex = "none";

// <mutex> is slow to compile.
class scoped_lock {
 public:
  explicit scoped_lock(pthread_mutex_t& mutex) : mutex_(mutex) {
    if (&mutex_ != borrowed_mutex) pthread_mutex_lock(&mutex_);
  }
  ~scoped_lock() {
    if (&mutex_ != borrowed_mutex) pthread_mutex_unlock(&mutex_);
  }
  scoped_lock(const scoped_lock&) = delete;
  scoped_lock& operator=(const scoped_lock&) = delete;

 private:
  pthread_mutex_t& mutex_;
};

// A thread-local variable that is not all zeros. The linker keeps those apart from LDS, out of an overrun's reach.
template <class T>
struct per_thread {
  T value;
  bool is_not_zero = true;
};

inline constexpr int max_workers = 128;

struct worker {
  bool is_busy = false;
  bool has_turn = false;
  std::uint64_t block = 0;
  std::uint64_t phase = 0;         // How many of the grid's barriers the block has reached.
  std::string* printed = nullptr;  // What the block has printed ahead of its turn.
  pthread_t thread{};
  const void* state = nullptr;  // The thread's `device`.
};

struct worker_pool {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t started_or_ended = PTHREAD_COND_INITIALIZER;  // A launch.
  pthread_cond_t progressed = PTHREAD_COND_INITIALIZER;        // A block.
  worker workers[max_workers];
  int threads = 0, busy = 0;
  std::uint64_t next_block = 0, blocks = 0;
  void (*run_block)(std::uint64_t block) = nullptr;
  std::FILE* output = nullptr;  // The program's stdout, while a launch has another.
};

inline worker_pool pool;
inline thread_local per_thread<worker*> this_worker{nullptr};

// Call it with the pool's mutex.
inline bool is_anyone_before(std::uint64_t phase, std::uint64_t block) {
  for (int index = 0; index < pool.threads; ++index) {
    const worker& other = pool.workers[index];
    if (other.is_busy && (other.phase < phase || (other.phase == phase && other.block < block))) return true;
  }
  return false;
}

inline void pass_on_printed(worker& self) {
  std::fwrite(self.printed->data(), 1, self.printed->size(), pool.output);
  self.printed->clear();
}

inline void wait_for_turn() {
  worker* self = this_worker.value;
  if (self == nullptr || self->has_turn) return;
  const scoped_lock lock(pool.mutex);
  while (is_anyone_before(self->phase, self->block)) pthread_cond_wait(&pool.progressed, &pool.mutex);
  self->has_turn = true;
  pass_on_printed(*self);
}

// Every block of the launch must have a thread.
inline void wait_for_other_blocks() {
  worker& self = *this_worker.value;
  if (!self.printed->empty()) wait_for_turn();
  const scoped_lock lock(pool.mutex);
  ++self.phase;
  self.has_turn = false;
  pthread_cond_broadcast(&pool.progressed);
  while (is_anyone_before(self.phase, 0)) pthread_cond_wait(&pool.progressed, &pool.mutex);
}

// Takes what is written to stdout during a launch. It must not wait, since the stream is locked.
inline ssize_t print_in_order(void* /*cookie*/, const char* text, std::size_t bytes) {
  worker* self = this_worker.value;
  const scoped_lock lock(pool.mutex);
  if (self == nullptr) return static_cast<ssize_t>(std::fwrite(text, 1, bytes, pool.output));
  self->printed->append(text, bytes);
  if (!is_anyone_before(self->phase, self->block)) pass_on_printed(*self);
  return static_cast<ssize_t>(bytes);
}

inline std::FILE* ordered_output() {
  static std::FILE* const stream = [] {
    std::FILE* opened = fopencookie(nullptr, "w", {nullptr, print_in_order, nullptr, nullptr});
    std::setvbuf(opened, nullptr, _IONBF, 0);
    return opened;
  }();
  return stream;
}

inline void take_next_block(worker& self) {
  self = {pool.next_block < pool.blocks, false, pool.next_block, 0, self.printed, self.thread, self.state};
  if (self.is_busy) ++pool.next_block;
}

[[noreturn]] inline void* worker_main(void* slot) {
  worker& self = *static_cast<worker*>(slot);
  this_worker.value = &self;
  pthread_mutex_lock(&pool.mutex);
  for (;;) {
    while (!self.is_busy) pthread_cond_wait(&pool.started_or_ended, &pool.mutex);
    pthread_mutex_unlock(&pool.mutex);
    pool.run_block(self.block);
    if (!self.printed->empty()) wait_for_turn();
    pthread_mutex_lock(&pool.mutex);
    take_next_block(self);
    pthread_cond_broadcast(&pool.progressed);
    if (!self.is_busy && --pool.busy == 0) pthread_cond_broadcast(&pool.started_or_ended);
  }
}

inline void add_worker() {
  // A child process has none of its parent's threads.
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { new (&pool) worker_pool; });
  worker& added = pool.workers[pool.threads++];
  added.printed = new std::string;
  if (pthread_create(&added.thread, nullptr, worker_main, &added) == 0) return;
  std::fputs("mfmafrag emulator: cannot start a thread: try a lower MFMAFRAG_EMULATOR_THREADS\n", stderr);
  std::abort();
}

// Returns when all blocks have run. There must be no more threads than blocks. Now and then `watch` is shown the worker
// that waits for no other.
template <class Watch>
void run_on_workers(std::uint64_t blocks, int threads, void (*run_block)(std::uint64_t), Watch watch) {
  const scoped_lock lock(pool.mutex);
  while (pool.threads < threads) add_worker();
  pool.output = stdout;
  if (threads > 1) stdout = ordered_output();
  pool.next_block = 0;
  pool.blocks = blocks;
  pool.run_block = run_block;
  for (pool.busy = 0; pool.busy < threads; ++pool.busy) take_next_block(pool.workers[pool.busy]);
  pthread_cond_broadcast(&pool.started_or_ended);
  while (pool.busy > 0) {
    constexpr long second = 1'000'000'000;
    std::timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    until = {until.tv_sec + (until.tv_nsec + second / 4) / second, (until.tv_nsec + second / 4) % second};
    if (pthread_cond_timedwait(&pool.started_or_ended, &pool.mutex, &until) == 0) continue;
    for (const worker& each : pool.workers) {
      if (each.is_busy && !is_anyone_before(each.phase, each.block)) watch(each);
    }
  }
  stdout = pool.output;
}

}  // namespace mfmafrag_emulator::detail
