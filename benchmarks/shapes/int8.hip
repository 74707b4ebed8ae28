#include <cstdint>

#include "contender.hpp"

benchmark::contender benchmark::int8_contender() { return contender_for<std::int8_t, std::int32_t>(); }
