// Included first, this has the emulator deny the builtins that older compilers lack, so that the plainer paths run.
#pragma once

// A denied name expands to two arguments, which moves `false` into second place.
#define MFMAFRAG_HAS_AMD_BUILTIN(name) SECOND_OF(DENY_##name, true, )
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(first, second, ...) second

#define DENY_raw_ptr_buffer_load_lds , false  // Before clang 21.

#ifdef CLANG_18
#define DENY_raw_buffer_load_b128 , false
#ifndef __gfx950__
#define DENY_ballot_w64 , false
#endif
// A compiler may know a GPU's name before it has all of its builtins.
#define DENY_global_load_lds , false
#define DENY_permlane32_swap , false
#define DENY_ds_read_tr16_b64_v4i16 , false
#define DENY_mfma_f32_16x16x32_f16 , false
#define DENY_mfma_f32_16x16x32_bf16 , false
#define DENY_mfma_i32_16x16x64_i8 , false
#endif
