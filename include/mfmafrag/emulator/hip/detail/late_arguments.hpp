// Arguments that only a call of the kernel by its name can make: defaults, and conversions to parameters whose types
// C++ does not tell. Every lane makes that call. With hipcc the host makes it once, so the first lane stands in for
// the host, and the others get its bytes.
#pragma once

#include <type_traits>

#include "launch.hpp"

namespace mfmafrag_emulator::detail {

template <class Type>
struct tag {
  using type = Type;
};

// No lane has entered the kernel while an argument is missing, so one may use the runtime as the host would.
struct as_host {
  MFMAFRAG_EMULATOR_UNCHECKED as_host() : job(device.job) {
    device.job = nullptr;
    device.runs_emulator = true;
    borrowed_mutex = &runtime_mutex;
  }
  MFMAFRAG_EMULATOR_UNCHECKED ~as_host() {
    borrowed_mutex = nullptr;
    device.job = job;
    device.runs_emulator = false;
  }
  launch_job* job;
};

// `Make` differs for each place that needs a value. Launches run one at a time.
template <class Parameter, class Make>
Parameter once_per_launch(const Make& make) {
  static_assert(std::is_trivially_copy_constructible_v<Parameter>,
                "mfmafrag emulator: a default or converted argument has a destructor or a copy constructor, which each "
                "lane would run: pass the kernel a value of its parameter's type, and give all its template arguments");
  if (runs_on_host()) return make();
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static std::uint64_t made_for = 0;
  alignas(Parameter) static unsigned char bytes[sizeof(Parameter)];
  const as_host lane;
  const scoped_lock lock(mutex);
  if (made_for != lane.job->serial) new (bytes) Parameter(make());
  made_for = lane.job->serial;
  return *reinterpret_cast<Parameter*>(bytes);
}

// mfmafrag-emulate writes this around a kernel's default argument.
template <class Make>
struct default_argument {
  explicit default_argument(Make given) : make(given) {}
  template <class Parameter>
  operator Parameter() const {
    return once_per_launch<Parameter>([this] { return make(tag<Parameter>()); });
  }
  Make make;
};

// Takes an argument's place where a constructor or a conversion function would run. It cannot be copied, so that a
// parameter whose type is deduced does not take it.
template <class Argument, class Place>
struct converted_argument {
  converted_argument(Argument& given) : argument(given) {}
  converted_argument(const converted_argument&) = delete;
  template <class Parameter, class = std::enable_if_t<std::is_convertible_v<Argument&, Parameter>>>
  operator Parameter() const {
    return once_per_launch<Parameter>([this]() -> Parameter { return argument; });
  }
  Argument& argument;
};

// These three are only tried on a kernel, to learn about its parameters.
template <class Argument>
struct unconverted_argument {
  unconverted_argument(const unconverted_argument&) = delete;
  operator Argument&() const;
};
struct any_argument {
  template <class Parameter>
  operator Parameter() const;
};
struct no_argument {};

template <class Call, class Indices, class... Arguments>
struct call_by_name;

template <class Call, std::size_t... Index, class... Arguments>
struct call_by_name<Call, std::index_sequence<Index...>, Arguments...> {
  template <std::size_t At, class Other>
  static constexpr bool takes = std::is_invocable_v<Call, std::conditional_t<Index == At, Other, Arguments>&...>;

  template <std::size_t At, class Argument>
  using converted = converted_argument<Argument, void(call_by_name, std::index_sequence<At>)>;

  // No kernel takes an argument through two conversions of the user's.
  template <std::size_t At, class Argument>
  static constexpr bool converts() {
    if constexpr (takes<At, unconverted_argument<Argument>>) {
      return false;
    } else {
      return takes<At, converted<At, Argument>>;
    }
  }

  template <std::size_t At, class Argument>
  using passed = std::conditional_t<converts<At, Argument>(), converted<At, Argument>, Argument&>;

  static void run(const char* name, std::uintptr_t address, const launch_shape& shape, const Call& call,
                  std::initializer_list<std::uintptr_t> pointers, Arguments&... arguments) {
    static_assert(((converts<Index, Arguments>() || std::is_trivially_copy_constructible_v<Arguments>) && ...),
                  "mfmafrag emulator: an argument has a destructor or a copy constructor, which each lane would run, "
                  "since the kernel's parameters are not known: give all its template arguments and default "
                  "arguments, or convert every argument to its parameter's type");
#ifndef MFMAFRAG_EMULATOR_WRAPPED
    static_assert(!std::is_invocable_v<Call, Arguments&..., any_argument&> ||
                      std::is_invocable_v<Call, Arguments&..., no_argument&>,
                  "mfmafrag emulator: each lane would evaluate the kernel's default arguments: pass every argument, or "
                  "compile with mfmafrag-emulate");
#endif
    [&](passed<Index, Arguments>... ready) {
      run_closure(name, address, shape, [&] { call(ready...); }, pointers);
    }({arguments}...);
  }
};

}  // namespace mfmafrag_emulator::detail
