// From a launch as it is written to a kernel and its arguments.
//
// As with hipcc, the host evaluates the kernel's expression and converts the arguments once. Each lane gets their
// bytes.
#pragma once

#include <type_traits>
#include <utility>

#include "late_arguments.hpp"
#include "launch.hpp"

namespace mfmafrag_emulator::detail {

template <class Argument>
std::uintptr_t if_pointer([[maybe_unused]] const Argument& argument) {
  if constexpr (std::is_pointer_v<Argument>) return address_of(argument);
  return 0;
}

// How a lane is given a parameter without running a constructor or a destructor.
template <class Parameter, bool = std::is_trivially_copy_constructible_v<Parameter>,
          bool = std::is_trivially_move_constructible_v<Parameter>>
struct passing {
  using as = Parameter;
  using from = std::conditional_t<std::is_trivially_copy_constructible_v<Parameter>, Parameter&, Parameter&&>;
};

// The ABI passes such a class by the address of a copy, which the caller makes and destroys.
template <class Parameter>
struct passing<Parameter, false, false> {
  struct from {
    explicit from(const Parameter& argument) {
      __builtin_memcpy(bytes, static_cast<const void*>(__builtin_addressof(argument)), sizeof(bytes));
    }
    alignas(Parameter) unsigned char bytes[sizeof(Parameter)];
  };
  using as = from&&;
};

template <class... Parameters>
hipError_t run_kernel(const char* name, void (*kernel)(Parameters...), const launch_shape& shape,
                      std::remove_reference_t<Parameters>&... arguments) {
  const auto function =
      reinterpret_cast<void (*)(typename passing<Parameters>::as...)>(reinterpret_cast<void (*)()>(kernel));
  const auto closure = [&]() __attribute__((no_sanitize("undefined"))) {
    function(static_cast<typename passing<Parameters>::from>(arguments)...);
  };
  return run_closure(name, address_of(kernel), shape, closure, {if_pointer(arguments)...});
}

// Gives back a kernel's address, if its name alone tells which function it is.
struct any_function {
  template <class... Parameters>
  auto operator()(void (*kernel)(Parameters...)) const {
    return kernel;
  }
};

// The same for a template or an overload that takes exactly these.
template <class... Arguments>
struct function_of {
  auto operator()(void (*kernel)(Arguments...)) const { return kernel; }
};

// An object is not copied before it is converted, since it may own what it converts to.
template <class Argument>
inline constexpr bool is_object_of_class = !std::is_scalar_v<std::decay_t<Argument>>;
template <class Argument>
using held = std::conditional_t<is_object_of_class<Argument>, Argument&, std::decay_t<Argument>>;

// A kernel as its launch names it. Both lambdas hold that name, so overloads, deduced template arguments and default
// arguments work as they do with hipcc: `call` calls it, and `give` passes it to one of the two above.
template <class Call, class Give>
struct named_kernel {
  const char* name;
  Call call;
  Give give;

  template <class... Arguments>
  void run_with_copies(const launch_shape& shape, Arguments... arguments) const {
    run_kernel(name, give(function_of<Arguments...>()), shape, arguments...);
  }

  // Where C++ cannot tell the parameters, each lane makes the call. The kernel is then a name, and has no effects.
  template <class... Arguments>
  void run(const launch_shape& shape, Arguments&&... arguments) const {
    if constexpr (std::is_invocable_v<Give, function_of<std::decay_t<Arguments>...>>) {
      run_with_copies(shape, std::forward<Arguments>(arguments)...);
    } else {
      run_by_name<held<Arguments>...>(shape, arguments...);
    }
  }

  template <class... Held>
  void run_by_name(const launch_shape& shape, Held... arguments) const {
    std::uintptr_t address = 0;
    if constexpr (std::is_invocable_v<Give, any_function>) address = address_of(give(any_function()));
    call_by_name<Call, std::index_sequence_for<Held...>, std::remove_reference_t<Held>...>::run(
        name, address, shape, call, {if_pointer(arguments)...}, arguments...);
  }
};

template <class Call, class Give>
named_kernel<Call, Give> name_kernel(const char* name, Call call, Give give) {
  return {name, call, give};
}

inline launch_shape shape_of(const launch_shape& configured) { return configured; }
inline launch_shape shape_of(const launch_shape& /*configured*/, dim3 grid, dim3 block, std::size_t shared_bytes,
                             hipStream_t /*stream*/) {
  return {grid, block, shared_bytes};
}

// A kernel that waits for its arguments, if there are fewer than `Limit`. If `Leading` is not empty, it is the launch's
// shape, which comes before them.
template <class Kernel, std::size_t Limit, class... Leading>
struct launcher {
  Kernel kernel;
  launch_shape shape;

  template <class... Arguments,
            std::enable_if_t<(sizeof...(Arguments) < Limit && (is_object_of_class<Arguments> || ...)), int> = 0>
  void operator()(Leading... leading, Arguments&&... arguments) const {
    kernel.run(shape_of(shape, leading...), std::forward<Arguments>(arguments)...);
  }

  // No reference binds to a bit-field.
  template <class... Arguments,
            std::enable_if_t<(sizeof...(Arguments) < Limit && !(is_object_of_class<Arguments> || ...)), int> = 0>
  void operator()(Leading... leading, Arguments... arguments) const {
    kernel.run(shape_of(shape, leading...), arguments...);
  }
};

// One whose name alone tells its parameters. Fewer arguments leave some to their defaults.
template <class Kernel, class Function, class... Leading>
struct typed_launcher;

template <class Kernel, class... Parameters, class... Leading>
struct typed_launcher<Kernel, void (*)(Parameters...), Leading...>
    : launcher<Kernel, sizeof...(Parameters), Leading...> {
  using launcher<Kernel, sizeof...(Parameters), Leading...>::operator();

  void operator()(Leading... leading, Parameters... arguments) const {
    run_kernel(this->kernel.name, this->kernel.give(any_function()), shape_of(this->shape, leading...), arguments...);
  }
};

template <class... Leading, class Kernel>
auto configure(const Kernel& kernel, dim3 grid = {}, dim3 block = {}, std::size_t shared_bytes = 0,
               hipStream_t /*stream*/ = nullptr) {
  const launch_shape shape{grid, block, shared_bytes};
  if constexpr (std::is_invocable_v<decltype(Kernel::give), any_function>) {
    return typed_launcher<Kernel, decltype(kernel.give(any_function())), Leading...>{{kernel, shape}};
  } else {
    return launcher<Kernel, SIZE_MAX, Leading...>{kernel, shape};
  }
}

template <class... Parameters, std::size_t... Index>
hipError_t launch_with_array(void (*kernel)(Parameters...), const launch_shape& shape,
                             [[maybe_unused]] void** arguments, std::index_sequence<Index...> /*indices*/) {
  return run_kernel("kernel", kernel, shape, *static_cast<Parameters*>(arguments[Index])...);
}

namespace global {

// Both need the kernel's type: one that was cast to void* has lost its parameters.
template <class... Parameters>
hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                           std::size_t shared_bytes = 0, hipStream_t /*stream*/ = nullptr) {
  return launch_with_array(kernel, {grid, block, shared_bytes}, arguments, std::index_sequence_for<Parameters...>());
}

template <class... Parameters>
hipError_t hipLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                                      std::size_t shared_bytes, hipStream_t /*stream*/) {
  return launch_with_array(kernel, {grid, block, shared_bytes, true}, arguments,
                           std::index_sequence_for<Parameters...>());
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail

// mfmafrag-emulate writes the same for `kernel<<<`.
#define MFMAFRAG_EMULATOR_KERNEL(...)                                                      \
  ::mfmafrag_emulator::detail::name_kernel(                                                \
      #__VA_ARGS__,                                                                        \
      [&](auto&... mfmafrag_arguments) -> decltype((__VA_ARGS__)(mfmafrag_arguments...)) { \
        (__VA_ARGS__)(mfmafrag_arguments...);                                              \
      },                                                                                   \
      [&](auto mfmafrag_take) -> decltype(mfmafrag_take(__VA_ARGS__)) { return mfmafrag_take(__VA_ARGS__); })

/// Runs `kernel` to its end. The other arguments: grid, block, dynamic LDS bytes, stream, and the kernel's own.
#define hipLaunchKernelGGL(kernel, ...)                                                                           \
  ::mfmafrag_emulator::detail::configure<dim3, dim3, std::size_t, hipStream_t>(MFMAFRAG_EMULATOR_KERNEL(kernel))( \
      __VA_ARGS__)
