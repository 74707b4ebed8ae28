// How the tables under amd/ and nvidia/ become types. A table is a macro whose rows expand to
//
//     X(type, (whether the compiler has it, instruction_info from the mnemonic on), parameters, statements)
//
// and each row defines
//
//     struct type {
//       static constexpr instruction_info info;
//       template <class Options> static words<D> call(words<A> a, words<B> b, words<C> c, ...);
//     };
//
// A sparse instruction's `call` goes on with the index, and a scaled one's with the scales of A and B, as
// unsigned integers. It is the bare instruction: it encodes what the builtin takes of `Options::value` and
// checks nothing. Its arguments are dependent, so a compiler that lacks the builtin can still read the table.
//
// The preprocessor expands a row's words before it uses them. So a row has no word in capitals without our prefix:
// a user's -DFP8 would replace it.
#pragma once

#include "instruction.hpp"

namespace mfmafrag::detail {

/// Fills in what a row need not say. Clang answers for the builtins of the current target only.
MFMAFRAG_CONSTEXPR instruction_info complete(bool in_compiler, instruction_info info) {
  info.in_compiler = in_compiler || !(is_nvidia(info.first) || info.runs_on({"", current_isa, wave_size}));
  if (info.c == number_format::none) info.c = info.d;
  info.selects_sign = is_integer(info.a) && !is_mfma(info.first);
  return info;
}

MFMAFRAG_CONSTEXPR int result_words(const instruction_info& info, int c_words) {
  return c_words * bits_of(info.d) / bits_of(info.c);
}

/// For a parameter that is as wide as the widest format needs. The extra registers are not read.
template <int Wide, int Count>
MFMAFRAG_DEVICE words<Wide> padded(words<Count> value) {
  words<Wide> wide = {};
  copy_bytes(&wide, &value, sizeof value);
  return wide;
}

template <class... Lists>
struct joined;
template <class... Types>
struct joined<type_list<Types...>> {
  using type = type_list<Types...>;
};
template <class... First, class... Second, class... Rest>
struct joined<type_list<First...>, type_list<Second...>, Rest...> : joined<type_list<First..., Second...>, Rest...> {};
template <class... Lists>
using join = typename joined<Lists...>::type;

template <class Placeholder, class... Types>
struct list_after {
  using type = type_list<Types...>;
};

template <template <number_format, number_format> class Entry, number_format... Formats>
struct format_pairs {
  template <number_format FormatA>
  struct with {
    using type = type_list<Entry<FormatA, Formats>...>;
  };
  using type = join<typename with<Formats>::type...>;
};

template <template <number_format, number_format> class Entry>
using fp8_pairs = typename format_pairs<Entry, number_format::fp8, number_format::bf8>::type;

template <template <number_format, number_format> class Entry>
using f8f6f4_pairs = typename format_pairs<Entry, number_format::fp8, number_format::bf8, number_format::fp6,
                                           number_format::bf6, number_format::fp4>::type;

/// How the f8f6f4 instructions encode an operand's format.
template <number_format Format>
MFMAFRAG_CONSTEXPR int f8f6f4_code() {
  static_assert(is_microscaling_element(Format), "mfmafrag: f8f6f4 takes fp8, bf8, fp6, bf6 or fp4");
  return static_cast<int>(facts_of(Format).microscaling);
}

}  // namespace mfmafrag::detail

// clang-format off
#define MFMAFRAG_UNWRAP(...) __VA_ARGS__
#define MFMAFRAG_FIRST(first, ...) first
#define MFMAFRAG_REST(first, ...) __VA_ARGS__

#define MFMAFRAG_DENSE (detail::words<WordsA> a, detail::words<WordsB> b, detail::words<WordsC> c)
#define MFMAFRAG_SPARSE (detail::words<WordsA> a, detail::words<WordsB> b, detail::words<WordsC> c, unsigned index)
#define MFMAFRAG_SCALED(scales)                                                                              \
  (detail::words<WordsA> a, detail::words<WordsB> b, detail::words<WordsC> c, scales a_scale, scales b_scale)

#define MFMAFRAG_DEFINE_ENTRY(type, facts, parameters, ...)                                                  \
  struct type {                                                                                              \
    static constexpr instruction_info info =                                                                 \
        detail::complete(MFMAFRAG_FIRST facts, {#type, MFMAFRAG_REST facts});                                \
    template <class Options, int WordsA, int WordsB, int WordsC>                                             \
    static MFMAFRAG_DEVICE auto call parameters {                                                            \
      [[maybe_unused]] constexpr int WordsD = detail::result_words(info, WordsC);                            \
      [[maybe_unused]] constexpr modifiers with = Options::value;                                            \
      __VA_ARGS__;                                                                                           \
    }                                                                                                        \
  };

#define MFMAFRAG_NAME_ENTRY(type, ...) , instructions::type

// NOLINTBEGIN(bugprone-macro-parentheses): `list` is a name being declared.
/// Defines a table's types in `instructions`, and `detail::list` as the list of them.
#define MFMAFRAG_DEFINE_TABLE(list, table)                                                                   \
  namespace instructions {                                                                                   \
  table(MFMAFRAG_DEFINE_ENTRY)                                                                               \
  }                                                                                                          \
  namespace detail {                                                                                         \
  using list = list_after<void table(MFMAFRAG_NAME_ENTRY)>::type;                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Rows for the four pairs of 8-bit floats, whose mnemonics end in the formats of A and B.
#define MFMAFRAG_FP8_PAIRS(row, X, stem, ...)                                                                \
  row(X, stem##_fp8_fp8, fp8, fp8, __VA_ARGS__)                                                              \
  row(X, stem##_fp8_bf8, fp8, bf8, __VA_ARGS__)                                                              \
  row(X, stem##_bf8_fp8, bf8, fp8, __VA_ARGS__)                                                              \
  row(X, stem##_bf8_bf8, bf8, bf8, __VA_ARGS__)
// clang-format on
