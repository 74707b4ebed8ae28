/// @file
/// Gives `convert_value`, as types.hpp does.
#pragma once

#include "types.hpp"
