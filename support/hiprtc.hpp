// Compiling a kernel at run time. This needs hipRTC but no GPU.
#pragma once

#include <hip/hiprtc.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace support {

inline void check(hiprtcResult status) {
  if (status != HIPRTC_SUCCESS) throw std::runtime_error(hiprtcGetErrorString(status));
}

/// The code object for `architecture`, ready for hipModuleLoadData. Throws the compiler's log if it fails.
inline std::string compile_with_hiprtc(const char* source, const std::string& architecture,
                                       const std::vector<std::string>& options) {
  const std::string target = "--offload-arch=" + architecture;
  std::vector<const char*> arguments = {target.c_str()};
  for (const std::string& option : options) arguments.push_back(option.c_str());

  hiprtcProgram program = nullptr;
  check(hiprtcCreateProgram(&program, source, "kernel.hip", 0, nullptr, nullptr));
  const bool compiled =
      hiprtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data()) == HIPRTC_SUCCESS;
  std::size_t size = 0;
  check(compiled ? hiprtcGetCodeSize(program, &size) : hiprtcGetProgramLogSize(program, &size));
  std::string output(size, '\0');
  check(compiled ? hiprtcGetCode(program, output.data()) : hiprtcGetProgramLog(program, output.data()));
  check(hiprtcDestroyProgram(&program));
  if (!compiled) throw std::runtime_error("hipRTC failed for " + architecture + ":\n" + output);
  return output;
}

}  // namespace support
