// Reads from the program's machine code whether lanes can reach one call in different rounds of a loop.
//
// Nothing that lanes do at their meetings tells. These two look the same there, and differ on a card:
//
//     value = __shfl_xor(value, 1);
//     for (int round = 0; round < rounds; ++round) if (lane % 2 == round) value = __shfl_xor(value, 1);
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include "call_path.hpp"
#include "workers.hpp"

namespace mfmafrag_emulator::detail {

// How often one run of a function makes a call.
enum class repetition : std::uint8_t { once, at_most_once, once_a_round, unknown };

// The instructions of one x86-64 function, and the ways from each to the next.
class control_flow {
 public:
  explicit control_flow(std::uintptr_t begin) : begin_(begin) {
    disassemble();
    for (int index = 0; index < count(); ++index) {
      instruction& each = code_[index];
      if (each.goes_on && index + 1 < count()) each.next.push_back(index + 1);
      if (each.target == 0) continue;
      const int target = index_after(each.target - 1);
      const bool is_inside = target < count() && code_[target].address == each.target;
      is_inside ? each.next.push_back(target) : void(each.leaves = true);
    }
  }

  [[nodiscard]] std::uintptr_t begin() const { return begin_; }

  // 0 if the call is through a pointer.
  [[nodiscard]] std::uintptr_t callee_of(std::uintptr_t return_address) const {
    return code_[index_after(return_address - 1) - 1].callee;
  }

  [[nodiscard]] repetition repetition_of(std::uintptr_t return_address) const {
    if (code_.empty() || has_unknown_jumps_) return repetition::unknown;
    const int call = index_after(return_address - 1) - 1;
    const flags without_call = reached({0}, call), after_call = reached(code_[call].next, -1);
    if (after_call[call] != 0)
      return is_in_each_round(call, after_call) ? repetition::once_a_round : repetition::unknown;
    for (int index = 0; index < count(); ++index) {
      if (without_call[index] != 0 && code_[index].leaves) return repetition::at_most_once;
    }
    return repetition::once;
  }

  // Whether the call lies within a loop's text, on a way out of it. Only for code that is in the source's order.
  [[nodiscard]] bool is_on_way_out(std::uintptr_t return_address) const {
    if (code_.empty() || has_unknown_jumps_) return false;
    const int call = index_after(return_address - 1) - 1;
    for (int index = call + 1; index < count(); ++index) {
      const instruction& jump = code_[index];
      if (jump.target == 0 || jump.leaves || jump.target > code_[call].address) continue;
      if (reached({call}, -1, /*first=*/jump.next.back(), /*last=*/index)[index] == 0) return true;
    }
    return false;
  }

 private:
  using flags = std::vector<int>;  // One for each instruction.

  struct instruction {
    std::uintptr_t address = 0, target = 0, callee = 0;
    bool goes_on = true, leaves = false;
    std::vector<int> next = {};
  };

  [[nodiscard]] int count() const { return static_cast<int>(code_.size()); }

  [[nodiscard]] int index_after(std::uintptr_t address) const {
    return index_of_first(count(), [&](int index) { return code_[index].address > address; });
  }

  // Missing one only adds ways that no lane takes, and so doubts.
  static bool never_returns(const char* callee) {
    for (const char* name : {"6detail4stopE", "<abort", "<__assert_fail", "<__asan_report", "_abort@", "_abort>",
                             "<__stack_chk_fail", "__throw_", "<_Unwind_Resume"}) {
      if (std::strstr(callee, name) != nullptr) return true;
    }
    return false;
  }

  void disassemble() {
    const module* owner = module_at(begin_);
    if (owner == nullptr) return;
    const int bytes = index_of_first(static_cast<int>(owner->image.begin + owner->image.bytes - begin_),
                                     [&](int offset) { return function_before(begin_ + offset + 1) != begin_; });
    char text[4096];
    std::snprintf(text, sizeof(text), "objdump -d --no-show-raw-insn --start-address=%zu --stop-address=%zu",
                  begin_ - owner->base, begin_ - owner->base + bytes);
    std::FILE* lines = run_on_module(text, *owner, "");
    if (lines == nullptr) return;
    while (std::fscanf(lines, " %4095[^\n]%*[^\n]", text) == 1) add(text, owner->base);
    pclose(lines);
  }

  // Such as "1a2b:  jne  1a00 <name+0x10>".
  void add(const char* line, std::uintptr_t base) {
    char* rest = nullptr;
    const std::uintptr_t address = base + std::strtoull(line, &rest, 16);
    if (rest == line || *rest != ':') return;
    instruction& added = code_.emplace_back(instruction{address});
    char name[16] = "";
    for (int length = 0; std::sscanf(++rest, "%15s%n", name, &length) == 1; rest += length - 1) {
      if (std::strstr(" notrack bnd rep repz addr32 data16 rex.W ", (" " + std::string(name) + " ").c_str())) continue;
      rest += length;
      break;
    }
    const bool is_indirect = rest[std::strspn(rest, " \t")] == '*';
    if (name[0] == 'j') {
      has_unknown_jumps_ |= is_indirect || std::strstr(rest, ".cold") != nullptr;
      added.target = base + std::strtoull(rest, nullptr, 16);
      added.goes_on = std::strncmp(name, "jmp", 3) != 0;
    } else if (std::strncmp(name, "call", 4) == 0) {
      added.callee = is_indirect ? 0 : base + std::strtoull(rest, nullptr, 16);
      added.goes_on = !never_returns(rest);
    } else {
      added.leaves = std::strncmp(name, "ret", 3) == 0;
      added.goes_on = !added.leaves && std::strcmp(name, "ud2") != 0;
    }
  }

  [[nodiscard]] flags reached(std::vector<int> from, int avoided, int first = 0, int last = INT32_MAX) const {
    flags seen(code_.size());
    while (!from.empty()) {
      const int index = from.back();
      from.pop_back();
      if (index == avoided || seen[index]++ != 0) continue;
      for (const int next : code_[index].next) {
        if (next >= first && next <= last) from.push_back(next);
      }
    }
    return seen;
  }

  // Whether some way round `loop` misses that instruction.
  [[nodiscard]] bool can_skip(flags loop, int skipped) const {
    loop[skipped] = 0;
    for (bool has_shrunk = true; has_shrunk;) {
      has_shrunk = false;
      for (int index = count() - 1; index >= 0; --index) {
        if (loop[index] != 0 && !leads_into(index, loop)) loop[index] = 0, has_shrunk = true;
      }
    }
    return loop != flags(code_.size());
  }

  [[nodiscard]] bool leads_into(int index, const flags& set) const {
    for (const int next : code_[index].next) {
      if (set[next] != 0) return true;
    }
    return false;
  }

  // Whether the loop of `call` has one way in and one way back, and no way round that misses either it or the call.
  [[nodiscard]] bool is_in_each_round(int call, const flags& after_call) const {
    flags loop(code_.size());
    loop[call] = 1;
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (int index = count() - 1; index >= 0; --index) {
        if (loop[index] == 0 && after_call[index] != 0 && leads_into(index, loop)) loop[index] = 1, has_grown = true;
      }
    }
    const flags used = reached({0}, -1);
    int head = loop[0] != 0 ? 0 : -1, ways_back = 0;
    for (int index = 0; index < count(); ++index) {
      for (const int next : code_[index].next) {
        if (used[index] == 0 || loop[index] != 0 || loop[next] == 0) continue;
        if (head != -1 && head != next) return false;
        head = next;
      }
    }
    for (int index = 0; index < count(); ++index) {
      for (const int next : code_[index].next) ways_back += loop[index] != 0 && next == head ? 1 : 0;
    }
    return ways_back == 1 && !can_skip(loop, head) && !can_skip(loop, call);
  }

  std::uintptr_t begin_;
  std::vector<instruction> code_;
  bool has_unknown_jumps_ = false;
};

inline const control_flow& control_flow_of(std::uintptr_t function) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static auto& known = *new std::vector<const control_flow*>;  // Never destroyed, as `program` is not.
  const scoped_lock lock(mutex);
  for (const control_flow* each : known) {
    if (each->begin() == function) return *each;
  }
  return *known.emplace_back(new control_flow(function));
}

// How many of the path's calls are inside `outermost`, or 0 if their code cannot be read.
inline int calls_inside([[maybe_unused]] const call_path& path, [[maybe_unused]] std::uintptr_t outermost) {
#ifdef __x86_64__
  for (int call = path.calls - 1; call >= 0; --call) {
    if (function_before(path.returns[call]) == outermost) return call;
  }
#endif
  return 0;
}

inline bool leaves_loop(const call_path& path, std::uintptr_t outermost) {
  for (int call = calls_inside(path, outermost); --call >= 0;) {
    if (control_flow_of(function_before(path.returns[call])).is_on_way_out(path.returns[call])) return true;
  }
  return false;
}

// Whether the first call along `path` is in the same round for every lane, and so are the second and the rest. That is
// so if it is in no loop, or in one whose every round makes it once.
inline bool keeps_to_rounds(const call_path& path, std::uintptr_t outermost) {
  int call = calls_inside(path, outermost);
  if (call == 0) return false;
  for (bool is_in_loop = false; --call >= 0;) {
    const control_flow& function = control_flow_of(function_before(path.returns[call]));
    const repetition made = function.repetition_of(path.returns[call]);
    if (made == repetition::unknown || (is_in_loop && made != repetition::once)) return false;
    is_in_loop |= made == repetition::once_a_round;
    // Other rounds might call another function, and so might one that has left the stack by a jump.
    if (is_in_loop && call > 0 && function.callee_of(path.returns[call]) != function_before(path.returns[call - 1]))
      return false;
  }
  return true;
}

}  // namespace mfmafrag_emulator::detail
