// Refuses `volatile` where mfmafrag-emulate has not seen the source.
//
// Lanes that pass data through volatile memory rely on running in step, and without the wrapper's instrumentation no
// access is seen. So the keyword becomes a macro that does not compile, except in `asm volatile(...)` and in the
// system's headers. The spelling `__volatile__` stays, for what no other lane touches.
#pragma once

#include "language.hpp"

// clang-tidy is given a build's commands without the wrapper, and makes nothing that runs.
#if !defined(MFMAFRAG_EMULATOR_WRAPPED) && !defined(__clang_analyzer__)

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
// clang-format off: compilers quote this line, and so give the advice.
#define volatile MFMAFRAG_EMULATOR_VOLATILE(__INCLUDE_LEVEL__) /* Compile with mfmafrag-emulate, or write __volatile__ if no two lanes share it. */
// clang-format on
#ifdef __clang__
#pragma clang diagnostic pop
#endif

// An unknown word, unless a parenthesis follows.
#define __volatile_needs_mfmafrag_emulate(...) __volatile__(__VA_ARGS__)

#define MFMAFRAG_EMULATOR_SECOND(...) MFMAFRAG_EMULATOR_SECOND_OF(__VA_ARGS__, )
#define MFMAFRAG_EMULATOR_SECOND_OF(first, second, ...) second
#define MFMAFRAG_EMULATOR_LEVEL_0 , MFMAFRAG_EMULATOR_REFUSED_VOLATILE
#define MFMAFRAG_EMULATOR_VOLATILE(level) MFMAFRAG_EMULATOR_VOLATILE_AT(level)
#define MFMAFRAG_EMULATOR_VOLATILE_AT(level) \
  MFMAFRAG_EMULATOR_SECOND(MFMAFRAG_EMULATOR_LEVEL_##level, MFMAFRAG_EMULATOR_VOLATILE_IN_HEADER)()
#define MFMAFRAG_EMULATOR_REFUSED_VOLATILE() __volatile_needs_mfmafrag_emulate

#if defined(__clang__)
// To clang a qualifier that is given twice is a warning, which it leaves out in the system's headers.
#pragma clang diagnostic error "-Wduplicate-decl-specifier"
#define __volatile(...) (__VA_ARGS__)
#define MFMAFRAG_EMULATOR_VOLATILE_IN_HEADER() __volatile__ __volatile
#elif __GNUC__ >= 15
// The same, with the one warning that a macro can raise there without leaving a token.
#pragma GCC diagnostic error "-Wdate-time"
#define MFMAFRAG_EMULATOR_VOLATILE_IN_HEADER() MFMAFRAG_EMULATOR_SECOND(__TIMESTAMP__, __volatile__)
#else
// g++ 12 has no such error. But up to 14 it keeps a stack for each text that push_macro is given, and takes the macro's
// name from the start of that text. So each header has a stack, onto which its first device function puts the refusal.
#define MFMAFRAG_EMULATOR_TEXT(...) #__VA_ARGS__
#define MFMAFRAG_EMULATOR_PRAGMA(...) _Pragma(MFMAFRAG_EMULATOR_TEXT(__VA_ARGS__))
#define MFMAFRAG_EMULATOR_STACK(action, key) \
  MFMAFRAG_EMULATOR_PRAGMA(action(MFMAFRAG_EMULATOR_TEXT(MFMAFRAG_EMULATOR_MEANING key)))
#define MFMAFRAG_EMULATOR_MEAN(key) MFMAFRAG_EMULATOR_STACK(pop_macro, key) MFMAFRAG_EMULATOR_STACK(push_macro, key)

#define MFMAFRAG_EMULATOR_MEANING() __volatile_needs_mfmafrag_emulate
MFMAFRAG_EMULATOR_STACK(push_macro, refused)
#undef MFMAFRAG_EMULATOR_MEANING
#define MFMAFRAG_EMULATOR_MEANING() \
  _Pragma("GCC warning \"lanes that pass data through `volatile` need mfmafrag-emulate\"") __volatile__
MFMAFRAG_EMULATOR_STACK(push_macro, doubted)

#define MFMAFRAG_EMULATOR_VOLATILE_IN_HEADER() \
  MFMAFRAG_EMULATOR_MEAN(doubted) MFMAFRAG_EMULATOR_MEAN(__FILE__) MFMAFRAG_EMULATOR_MEANING()
#undef __device__
#undef __global__
#define __device__ \
  MFMAFRAG_EMULATOR_MEAN(refused) MFMAFRAG_EMULATOR_STACK(push_macro, __FILE__) MFMAFRAG_EMULATOR_MEAN(doubted)
#define __global__ __device__
#endif

#endif
