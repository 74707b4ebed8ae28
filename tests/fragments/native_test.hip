// Every instruction that plain fragments can use is chosen by some fragment, and multiplies in all layouts.
#include "product.hpp"

namespace {

using namespace mfmafrag;

template <number_format Format>
using element_for = std::conditional_t<
    Format == number_format::f64, double,
    std::conditional_t<Format == number_format::f32, float,
                       std::conditional_t<Format == number_format::f16, float16_t,
                                          std::conditional_t<Format == number_format::i32, int,
                                                             std::conditional_t<Format == number_format::i8,
                                                                                signed char, narrow_float<Format>>>>>>;

template <class Instruction>
struct fragments_for {
  static constexpr unsigned m = Instruction::info.m, k = Instruction::info.k;
  using schedule = std::conditional_t<m == 32, fragment_scheduler::block_32x32, fragment_scheduler::default_schedule>;
  using a = fragment<matrix_a, m, m, k, element_for<Instruction::info.a>, void, schedule>;
  using b = fragment<matrix_b, m, m, k, element_for<Instruction::info.b>, void, schedule>;
  using sum = fragment<accumulator, m, m, k, element_for<Instruction::info.d>, void, schedule>;
};

template <class Instruction>
constexpr bool runs_here = Instruction::info.runs_on(current_target());

template <class Instruction>
__global__ void __launch_bounds__(64) multiply([[maybe_unused]] product::problem p) {
  if constexpr (runs_here<Instruction>) {
    using use = fragments_for<Instruction>;
    product::multiply_tile<typename use::a, typename use::b, typename use::sum>(p);
  }
}

template <class Instruction>
int check_if_present(target gpu) {
#ifdef MFMAFRAG_EMULATOR
  constexpr bool may_run = runs_here<Instruction>;
#else
  constexpr bool may_run = true;  // Host code learns the target only when it runs.
#endif
  if constexpr (may_run) {
    constexpr instruction_info info = Instruction::info;
    if (!info.runs_on(gpu)) return 0;
    INFO(info.name);
    product::check_layouts<element_for<info.a>, element_for<info.b>, element_for<info.d>>(multiply<Instruction>, info.m,
                                                                                          info.m, info.k, 1);
    return 1;
  } else {
    return 0;
  }
}

template <class... Instructions>
void check_all(detail::type_list<Instructions...> list, target gpu) {
  CHECK((check_if_present<Instructions>(gpu) + ...) >= 3);

  const instruction_info all[] = {Instructions::info...};
  for (const instruction_info& info : all) {
    if (!info.runs_on(gpu)) continue;
    const int chosen = detail::choose_instruction(list, gpu, {info.a, info.b, info.d}, info.m, info.k);
    REQUIRE(chosen >= 0);
    CHECK(all[chosen].k == info.k);
  }
}

}  // namespace

TEST_CASE("each native instruction multiplies fragments of its own shape") {
  support::device_or_skip();
  check_all(detail::dense_instructions(), device_target());
}
