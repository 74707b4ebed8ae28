// rocwmma::Constants, which is beside the macros that it follows.
#pragma once

#include "config.hpp"
