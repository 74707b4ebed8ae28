// Stacks that take turns on one thread.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "language.hpp"

#if defined(__x86_64__) && !defined(MFMAFRAG_EMULATOR_UCONTEXT)
#define MFMAFRAG_EMULATOR_OWN_SWITCH
#else
#include <ucontext.h>
#endif

#if defined(__SANITIZE_ADDRESS__)
#define MFMAFRAG_EMULATOR_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MFMAFRAG_EMULATOR_ASAN
#endif
#endif

#ifdef MFMAFRAG_EMULATOR_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace mfmafrag_emulator::detail {

#ifdef MFMAFRAG_EMULATOR_OWN_SWITCH
// swapcontext makes a system call for the signal mask, which would cost more than all the rest. This saves
// only what the System V ABI asks a callee to keep.
__attribute__((naked, noinline)) MFMAFRAG_EMULATOR_UNCHECKED inline void switch_stack(void** /*save*/,
                                                                                      void* /*resume*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
#endif

// A default-constructed fiber stands for the thread's own stack.
class fiber {
 public:
  // Unoptimised kernels have large frames. Only the pages that are touched cost memory.
  static constexpr std::size_t stack_bytes = std::size_t{1} << 20;

  // So wide that a large frame does not step over it, into another lane's stack. An odd number of pages spreads the
  // stacks over the sets of the TLB.
  static constexpr std::size_t guard_bytes = (std::size_t{64} << 20) + (std::size_t{33} << 12);

  [[nodiscard]] bool has_stack() const { return bottom_ != nullptr; }
  [[nodiscard]] MFMAFRAG_EMULATOR_INLINE const char* top() const { return static_cast<const char*>(bottom_) + size_; }
  [[nodiscard]] bool guard_holds(const void* address) const {
    return address < bottom_ && address >= static_cast<const char*>(bottom_) - guard_bytes;
  }
  // For the running fiber. AddressSanitizer may keep its variables in a second stack.
  [[nodiscard]] bool stack_holds(const void* address) const {
#ifdef MFMAFRAG_EMULATOR_ASAN
    if (__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), const_cast<void*>(address), nullptr, nullptr) !=
        nullptr)
      return true;
#endif
    return address >= bottom_ && address < top();
  }

  // The first switch to this fiber calls `entry`, which must call entered() and never return.
  void create(void (*entry)(), int index) {
    void* mapping =
        mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(static_cast<char*>(mapping) + guard_bytes, stack_bytes, PROT_READ | PROT_WRITE) != 0) {
      std::perror("mfmafrag emulator: cannot map a stack for a lane");
      std::abort();
    }
    char* bottom = static_cast<char*>(mapping) + guard_bytes;
    bottom_ = bottom;
    // Stacks whose tops were aligned alike would compete for the same cache sets.
    size_ = stack_bytes - static_cast<std::size_t>(index % 64) * 320;
#ifdef MFMAFRAG_EMULATOR_OWN_SWITCH
    // From the top: a null return address that ends backtraces, the entry, and six registers to pop.
    void** words = reinterpret_cast<void**>(bottom + size_);
    words[-2] = reinterpret_cast<void*>(entry);
    context_ = static_cast<void*>(words - 8);
#else
    getcontext(&context_);
    context_.uc_stack.ss_sp = bottom;
    context_.uc_stack.ss_size = size_;
    makecontext(&context_, entry, 0);
#endif
  }

  // The top frames of a suspended fiber have left the nearest cache by the time that it runs again.
  MFMAFRAG_EMULATOR_INLINE void prefetch() const {
#ifdef MFMAFRAG_EMULATOR_OWN_SWITCH
    const char* const frames = static_cast<const char*>(context_);
    __builtin_prefetch(frames), __builtin_prefetch(frames + 64), __builtin_prefetch(frames + 128);
#endif
  }

  // Suspends this fiber, which is the running one, and resumes `next`.
  MFMAFRAG_EMULATOR_INLINE void switch_to(fiber& next) {
#ifdef MFMAFRAG_EMULATOR_ASAN
    next.resumed_by_ = this;
    __sanitizer_start_switch_fiber(&fake_stack_, next.bottom_, next.size_);
#endif
#ifdef MFMAFRAG_EMULATOR_OWN_SWITCH
    switch_stack(&context_, next.context_);
#else
    swapcontext(&context_, &next.context_);
#endif
    entered();
  }

  MFMAFRAG_EMULATOR_INLINE void entered() {
#ifdef MFMAFRAG_EMULATOR_ASAN
    // This is also how the bounds of the thread's own stack become known.
    __sanitizer_finish_switch_fiber(fake_stack_, &resumed_by_->bottom_, &resumed_by_->size_);
#endif
  }

 private:
#ifdef MFMAFRAG_EMULATOR_OWN_SWITCH
  void* context_ = nullptr;
#else
  ucontext_t context_{};
#endif
  const void* bottom_ = nullptr;
  std::size_t size_ = 0;
  // Present in every build, so that objects compiled with and without AddressSanitizer agree on the layout.
  [[maybe_unused]] void* fake_stack_ = nullptr;
  [[maybe_unused]] fiber* resumed_by_ = nullptr;
};

}  // namespace mfmafrag_emulator::detail
