// The element types, with their limits and operators.
#pragma once

#include "arithmetic.hpp"
#include "type_traits.hpp"
