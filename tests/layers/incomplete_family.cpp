// A family's record with a field left out must not compile.
#include <mfmafrag/detail/isa/families.hpp>

using namespace mfmafrag::detail;

constexpr family whole = family_of(mfmafrag::instruction_set::cdna3);
#ifdef LEAVES_FIELDS_OUT
[[maybe_unused]] constexpr family copy = {
    whole.isa,           whole.predecessor, whole.unit,       whole.spread,
    whole.usual_operand, whole.modifiers,   whole.subnormals, whole.hazard,
};
#else
[[maybe_unused]] constexpr family copy = whole;
#endif
