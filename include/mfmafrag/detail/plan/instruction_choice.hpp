// Which instruction a product of fragments uses.
#pragma once

#include "../isa/amd/mfma.hpp"
#include "../isa/amd/wmma.hpp"
#include "../isa/nvidia/mma.hpp"

namespace mfmafrag::detail {

/// What dense fragments choose from, on all targets: one product, and inputs of 8 bits or more.
using dense_instructions = join<mfma_instructions, wmma_instructions, mma_instructions>;

struct product_formats {
  number_format a;
  number_format b;
  number_format sum;
};

/// An integer instruction is listed with its signed format, and serves the unsigned one too.
MFMAFRAG_CONSTEXPR bool takes(number_format listed, number_format given) {
  return listed == given || (is_integer(listed) && is_integer(given) && bits_of(listed) == bits_of(given));
}

/// The position of the instruction that covers `k` with least padding, and then in fewest steps; or -1.
/// One opcode does a whole product, since different ones must keep their distance; see isa/amd/hazards.hpp.
template <class... Instructions>
MFMAFRAG_CONSTEXPR int choose_instruction(type_list<Instructions...> /*list*/, target gpu, product_formats formats,
                                          int height, int k) {
  const instruction_info all[] = {Instructions::info...};
  int best = -1;
  for (int i = 0; i < static_cast<int>(sizeof...(Instructions)); ++i) {
    const instruction_info& info = all[i];
    if (info.m != height || info.d != formats.sum || !takes(info.a, formats.a) || !takes(info.b, formats.b)) continue;
    if (!info.runs_on(gpu)) continue;
    const int excess = best < 0 ? -1 : round_up(k, info.k) - round_up(k, all[best].k);
    if (excess < 0 || (excess == 0 && info.k > all[best].k)) best = i;
  }
  return best;
}

}  // namespace mfmafrag::detail
