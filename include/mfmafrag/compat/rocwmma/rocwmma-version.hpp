// The version of rocWMMA whose interface these headers follow.
#pragma once

#define ROCWMMA_VERSION_MAJOR 2
#define ROCWMMA_VERSION_MINOR 2
#define ROCWMMA_VERSION_PATCH 1

#ifndef __HIPCC_RTC__
#include <string>

inline std::string rocwmma_get_version() {
  return std::to_string(ROCWMMA_VERSION_MAJOR) + "." + std::to_string(ROCWMMA_VERSION_MINOR) + "." +
         std::to_string(ROCWMMA_VERSION_PATCH);
}
#endif
