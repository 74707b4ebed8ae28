// The chain of calls that led a lane to where it is. Equal chains are one object, so they compare as pointers.
#pragma once

#include <unwind.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

#include "program.hpp"

namespace mfmafrag_emulator::detail {

inline constexpr int max_calls = 96;

struct call_path {
  int calls = 0;
  std::uintptr_t returns[max_calls] = {};  // From the innermost call outward.
  std::uint32_t stamp = 0;                 // See races.hpp.
  std::uint32_t access = 0;                // See launch_order.hpp.
  bool is_decided = false;                 // Its loops leave no doubt; see participation.hpp.
};

// The start of the function that holds the byte before `address`, or 0.
inline std::uintptr_t function_before(std::uintptr_t address) {
  return address_of(_Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address)));
}

// Whether `a` comes first in the code of the innermost function that both are in.
inline bool comes_before(const call_path& a, const call_path& b) {
  for (int in_a = a.calls - 1, in_b = b.calls - 1; in_a >= 0 && in_b >= 0; --in_a, --in_b) {
    if (a.returns[in_a] != b.returns[in_b]) return a.returns[in_a] < b.returns[in_b];
  }
  return false;
}

// Unwinding takes microseconds. So each chain is unwound once, and is known again by the words that it leaves at
// certain depths of a stack.
class known_paths {
 public:
  // `frame` is that of a function that was not inlined, and the path is that of its caller.
  MFMAFRAG_EMULATOR_INLINE call_path* find(const char* top, const void* frame, const void* return_address) {
    const std::size_t depth = address_of(top) - address_of(frame);
    entry*& first = buckets_[(address_of(return_address) + depth) % bucket_count];
    for (const entry* known = first; known != nullptr; known = known->next) {
      if (known->frame_depth != depth) continue;
      const call_path& path = *known->path;
      int call = 0;
      while (call < path.calls && word_at(top - known->depths[call]) == path.returns[call]) ++call;
      if (call == path.calls) return known->path;
    }
    return add(first, top, static_cast<const char*>(frame));
  }

 private:
  struct entry {
    entry* next;
    call_path* path;
    std::size_t frame_depth;
    std::uint32_t depths[max_calls];
  };

  struct unwinding {
    const char *top, *searched;
    call_path path;
    entry* made;
  };

  static MFMAFRAG_EMULATOR_INLINE std::uintptr_t word_at(const char* address) {
    return *reinterpret_cast<const std::uintptr_t*>(address);
  }

  // A return address is stored in the frame of the function that was called.
  MFMAFRAG_EMULATOR_UNCHECKED static _Unwind_Reason_Code note_call(_Unwind_Context* context, void* state) {
    auto& [top, searched, path, made] = *static_cast<unwinding*>(state);
    const std::uintptr_t returns_to = _Unwind_GetIP(context), frame_end = _Unwind_GetCFA(context);
    if (frame_end <= address_of(searched)) return _URC_NO_REASON;
    if (returns_to == 0 || frame_end > address_of(top) || path.calls == max_calls) return _URC_END_OF_STACK;
    const char* const end = top - (address_of(top) - frame_end);
    const char* word = end - sizeof(void*);
    while (word > searched && word_at(word) != returns_to) word -= sizeof(void*);
    made->depths[path.calls] = static_cast<std::uint32_t>(top - word);
    path.returns[path.calls++] = returns_to;
    searched = end;
    return _URC_NO_REASON;
  }

  __attribute__((noinline)) call_path* add(entry*& first, const char* top, const char* frame) {
    unwinding state{top, frame, {}, new entry{first, nullptr, static_cast<std::size_t>(top - frame), {}}};
    _Unwind_Backtrace(note_call, &state);
    first = state.made;
    // Frames that align themselves lie at other depths in other lanes.
    for (call_path* known : paths_) {
      if (std::memcmp(known->returns, state.path.returns, sizeof(known->returns)) == 0) return first->path = known;
    }
    return first->path = paths_.emplace_back(new call_path(state.path));
  }

  static constexpr std::size_t bucket_count = 4093;
  entry* buckets_[bucket_count] = {};
  std::vector<call_path*> paths_;
};

// Such as "kernel.hip:12": the innermost line that is neither in these headers nor in the system's.
inline std::string source_line(const call_path& path) {
  std::string in_headers;
  for (int call = 0; call < path.calls; ++call) {
    const module* owner = module_at(path.returns[call]);
    if (owner == nullptr) continue;
    char text[4096];
    std::snprintf(text, sizeof(text), "%zx", path.returns[call] - 1 - owner->base);
    std::FILE* lines = run_on_module("addr2line -i -e", *owner, text);
    if (lines == nullptr) break;
    std::string found;
    while (found.empty() && std::fscanf(lines, " %4095[^\n]", text) == 1) {
      if (char* remark = std::strstr(text, " (discriminator")) *remark = 0;
      if (std::strstr(text, ":?") != nullptr || text[0] == '?' || std::strstr(text, "/include/c++/") != nullptr)
        continue;
      if (std::strstr(text, "include/mfmafrag/") == nullptr) found = text;
      if (in_headers.empty() && std::strstr(text, "mfmafrag/emulator/") == nullptr) in_headers = text;
    }
    pclose(lines);
    if (!found.empty()) return found;
  }
  return !in_headers.empty() ? in_headers : "an unknown line (compile with -g to see it)";
}

}  // namespace mfmafrag_emulator::detail
