// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// The emulator's headers and the names that they give. Their signatures are HIP's and clang's to fix.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

#if !MFMAFRAG_EMULATOR || !MFMAFRAG_CHECKS || !__HIP_DEVICE_COMPILE__ || !__HIP_PLATFORM_AMD__
#error "The emulator defines these"
#endif
#if !defined(__amdgcn_processor__) || !defined(MFMAFRAG_ON_FAILED_CHECK) || \
    __GFX9__ + __GFX10__ + __GFX11__ + __GFX12__ != 1
#error "The emulator defines these too"
#endif

namespace emulated {

using ::hipGetErrorName, ::hipGetErrorString, ::hipPeekAtLastError, ::hipGetLastError, ::hipStreamCreate,
    ::hipStreamCreateWithFlags, ::hipStreamDestroy, ::hipStreamSynchronize, ::hipStreamQuery, ::hipStreamWaitEvent,
    ::hipEventCreate, ::hipEventCreateWithFlags, ::hipEventDestroy, ::hipEventSynchronize, ::hipEventQuery,
    ::hipEventRecord, ::hipEventElapsedTime, ::hipMalloc, ::hipFree, ::hipHostMalloc, ::hipMallocManaged,
    ::hipMallocAsync, ::hipHostFree, ::hipFreeAsync, ::hipMemcpy, ::hipMemcpy2D, ::hipMemset, ::hipMemcpyAsync,
    ::hipMemsetAsync, ::hipMemcpyToSymbol, ::hipMemcpyFromSymbol, ::hipGetDeviceCount, ::hipGetDevice, ::hipSetDevice,
    ::hipDeviceSynchronize, ::hipGetDeviceProperties, ::hipDeviceGetAttribute, ::hipFuncSetAttribute, ::hipSuccess,
    ::hipErrorInvalidValue, ::hipErrorOutOfMemory, ::hipErrorInvalidConfiguration, ::hipErrorInsufficientDriver,
    ::hipErrorNoDevice, ::hipErrorInvalidDevice, ::hipErrorInvalidHandle, ::hipErrorNotReady, ::hipErrorLaunchFailure,
    ::hipErrorNotSupported, ::hipErrorUnknown, ::hipDeviceAttributeClockRate,
    ::hipDeviceAttributeMaxSharedMemoryPerBlock, ::hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
    ::hipDeviceAttributeMaxThreadsPerBlock, ::hipDeviceAttributeMultiprocessorCount,
    ::hipDeviceAttributeSharedMemPerBlockOptin, ::hipDeviceAttributeWarpSize,
    ::hipFuncAttributeMaxDynamicSharedMemorySize, ::hipFuncAttributePreferredSharedMemoryCarveout,
    ::hipMemcpyHostToHost, ::hipMemcpyHostToDevice, ::hipMemcpyDeviceToHost, ::hipMemcpyDeviceToDevice,
    ::hipMemcpyDefault, ::hipHostMallocDefault, ::hipMemAttachGlobal, ::hipStreamDefault, ::hipStreamNonBlocking,
    ::hipEventDefault, ::hipEventBlockingSync, ::hipEventDisableTiming, ::hipError_t, ::hipStream_t, ::hipEvent_t,
    ::hipDevice_t, ::hipDeviceptr_t, ::hipDeviceProp_t, ::hipDeviceAttribute_t, ::hipFuncAttribute, ::hipMemcpyKind,
    ::dim3;

using ::threadIdx, ::blockIdx, ::blockDim, ::gridDim, ::warpSize, ::atomicAdd, ::unsafeAtomicAdd, ::atomicSub,
    ::atomicExch, ::atomicMin, ::atomicMax, ::atomicAnd, ::atomicOr, ::atomicXor, ::atomicInc, ::atomicDec, ::atomicCAS,
    ::rsqrtf, ::rsqrt, ::__fdividef, ::__frcp_rn, ::__frsqrt_rn, ::__fsqrt_rn, ::__fadd_rn, ::__fsub_rn, ::__fmul_rn,
    ::__fdiv_rn, ::__fmaf_rn, ::__saturatef, ::__float2int_rn, ::__int2float_rn, ::__float_as_int, ::__float_as_uint,
    ::__int_as_float, ::__uint_as_float, ::__double_as_longlong, ::__longlong_as_double, ::__popc, ::__popcll, ::__clz,
    ::__clzll, ::__ffs, ::__ffsll, ::__umulhi, ::min, ::max, ::__ldg, ::__threadfence_block, ::__threadfence,
    ::__threadfence_system, ::__syncthreads, ::__syncwarp, ::__lane_id, ::__shfl, ::__shfl_up, ::__shfl_down,
    ::__shfl_xor, ::__shfl_sync, ::__shfl_up_sync, ::__shfl_down_sync, ::__shfl_xor_sync, ::__ballot, ::__activemask,
    ::__any, ::__all, ::__hip_cvt_double_to_fp8, ::__hip_cvt_float_to_fp8, ::__hip_cvt_fp8_to_halfraw;

using ::__ushort_as_half, ::__short_as_half, ::__half_as_ushort, ::__half_as_short, ::__half2float, ::__double2half,
    ::__float2half, ::__float2half_rn, ::__int2half_rn, ::make_half2, ::__halves2half2, ::__half2half2,
    ::__floats2half2_rn, ::__float2half2_rn, ::__float22half2_rn, ::__half22float2, ::__low2half, ::__high2half,
    ::__low2float, ::__high2float, ::__hadd, ::__hsub, ::__hmul, ::__hdiv, ::__hfma, ::__hneg, ::__habs, ::__hmax,
    ::__hmin, ::hexp, ::hsqrt, ::__heq, ::__hne, ::__hlt, ::__hle, ::__hgt, ::__hge, ::__hisnan, ::__hisinf, ::__hadd2,
    ::__hsub2, ::__hmul2, ::__hfma2, ::__bfloat162float, ::__float2bfloat16, ::__double2bfloat16,
    ::__ushort_as_bfloat16, ::__bfloat16_as_ushort, ::__float22bfloat162_rn, ::__bfloat1622float2, ::__half, ::__half2,
    ::__half_raw, ::half, ::half2, ::hip_bfloat16, ::__hip_bfloat16, ::__hip_bfloat162, ::__hip_bfloat16_raw,
    ::__hip_fp8_e4m3, ::__hip_fp8_e5m2, ::__hip_fp8_e4m3_fnuz, ::__hip_fp8_e5m2_fnuz, ::__hip_fp8_storage_t,
    ::__hip_fp8_interpretation_t, ::__hip_saturation_t, ::__HIP_E4M3, ::__HIP_E5M2, ::__HIP_E4M3_FNUZ,
    ::__HIP_E5M2_FNUZ, ::__HIP_NOSAT, ::__HIP_SATFINITE;

using ::HIP_vector_type, ::char2, ::char3, ::char4, ::make_char2, ::make_char3, ::make_char4, ::uchar2, ::uchar3,
    ::uchar4, ::make_uchar2, ::make_uchar3, ::make_uchar4, ::short2, ::short3, ::short4, ::make_short2, ::make_short3,
    ::make_short4, ::ushort2, ::ushort3, ::ushort4, ::make_ushort2, ::make_ushort3, ::make_ushort4, ::int2, ::int3,
    ::int4, ::make_int2, ::make_int3, ::make_int4, ::uint2, ::uint3, ::uint4, ::make_uint2, ::make_uint3, ::make_uint4,
    ::long2, ::long3, ::long4, ::make_long2, ::make_long3, ::make_long4, ::ulong2, ::ulong3, ::ulong4, ::make_ulong2,
    ::make_ulong3, ::make_ulong4, ::longlong2, ::longlong3, ::longlong4, ::make_longlong2, ::make_longlong3,
    ::make_longlong4, ::ulonglong2, ::ulonglong3, ::ulonglong4, ::make_ulonglong2, ::make_ulonglong3, ::make_ulonglong4,
    ::float2, ::float3, ::float4, ::make_float2, ::make_float3, ::make_float4, ::double2, ::double3, ::double4,
    ::make_double2, ::make_double3, ::make_double4;

using ::__amdgpu_buffer_rsrc_t, ::__builtin_amdgcn_workitem_id_x, ::__builtin_amdgcn_workitem_id_y,
    ::__builtin_amdgcn_workitem_id_z, ::__builtin_amdgcn_workgroup_id_x, ::__builtin_amdgcn_workgroup_id_y,
    ::__builtin_amdgcn_workgroup_id_z, ::__builtin_amdgcn_perm, ::__builtin_amdgcn_alignbit,
    ::__builtin_amdgcn_alignbyte, ::__builtin_amdgcn_exp2f, ::__builtin_amdgcn_logf, ::__builtin_amdgcn_rcpf,
    ::__builtin_amdgcn_sqrtf, ::__builtin_amdgcn_rsqf, ::__builtin_amdgcn_fmed3f, ::__builtin_amdgcn_cvt_pkrtz,
    ::__builtin_amdgcn_cvt_pk_fp8_f32, ::__builtin_amdgcn_cvt_f32_fp8, ::__builtin_amdgcn_cvt_pk_f32_fp8,
    ::__builtin_amdgcn_cvt_pk_bf8_f32, ::__builtin_amdgcn_cvt_f32_bf8, ::__builtin_amdgcn_cvt_pk_f32_bf8,
    ::__builtin_amdgcn_is_private, ::__builtin_amdgcn_is_shared, ::__builtin_amdgcn_make_buffer_rsrc,
    ::__builtin_amdgcn_raw_buffer_load_b8, ::__builtin_amdgcn_raw_buffer_store_b8,
    ::__builtin_amdgcn_raw_buffer_load_b16, ::__builtin_amdgcn_raw_buffer_store_b16,
    ::__builtin_amdgcn_raw_buffer_load_b32, ::__builtin_amdgcn_raw_buffer_store_b32,
    ::__builtin_amdgcn_raw_buffer_load_b64, ::__builtin_amdgcn_raw_buffer_store_b64,
    ::__builtin_amdgcn_raw_buffer_load_b96, ::__builtin_amdgcn_raw_buffer_store_b96,
    ::__builtin_amdgcn_raw_buffer_load_b128, ::__builtin_amdgcn_raw_buffer_store_b128, ::__builtin_amdgcn_wavefrontsize,
    ::__builtin_amdgcn_mbcnt_lo, ::__builtin_amdgcn_mbcnt_hi, ::__builtin_amdgcn_ballot_w32,
    ::__builtin_amdgcn_ballot_w64, ::__builtin_amdgcn_read_exec, ::__builtin_amdgcn_read_exec_lo,
    ::__builtin_amdgcn_read_exec_hi, ::__builtin_amdgcn_readfirstlane, ::__builtin_amdgcn_readlane,
    ::__builtin_amdgcn_ds_bpermute, ::__builtin_amdgcn_ds_swizzle, ::__builtin_amdgcn_update_dpp,
    ::__builtin_amdgcn_mov_dpp, ::__builtin_amdgcn_mov_dpp8, ::__builtin_amdgcn_permlane16,
    ::__builtin_amdgcn_permlanex16, ::__builtin_amdgcn_permlane64, ::__builtin_amdgcn_permlane16_swap,
    ::__builtin_amdgcn_permlane32_swap, ::__builtin_amdgcn_s_barrier, ::__builtin_amdgcn_wave_barrier,
    ::__builtin_amdgcn_fence, ::__builtin_amdgcn_s_waitcnt, ::__builtin_amdgcn_s_wait_asynccnt,
    ::__builtin_amdgcn_sched_barrier, ::__builtin_amdgcn_sched_group_barrier, ::__builtin_amdgcn_iglp_opt,
    ::__builtin_amdgcn_s_setprio, ::__builtin_amdgcn_global_load_lds, ::__builtin_amdgcn_load_to_lds,
    ::__builtin_amdgcn_raw_ptr_buffer_load_lds, ::__builtin_amdgcn_global_load_async_to_lds_b8,
    ::__builtin_amdgcn_global_load_async_to_lds_b32, ::__builtin_amdgcn_global_load_async_to_lds_b64,
    ::__builtin_amdgcn_global_load_async_to_lds_b128, ::__builtin_amdgcn_mfma_f32_4x4x4f16,
    ::__builtin_amdgcn_mfma_f32_16x16x4f16, ::__builtin_amdgcn_mfma_f32_16x16x16f16,
    ::__builtin_amdgcn_mfma_f32_32x32x4f16, ::__builtin_amdgcn_mfma_f32_32x32x8f16,
    ::__builtin_amdgcn_mfma_f32_4x4x1f32, ::__builtin_amdgcn_mfma_f32_16x16x1f32,
    ::__builtin_amdgcn_mfma_f32_16x16x4f32, ::__builtin_amdgcn_mfma_f32_32x32x1f32,
    ::__builtin_amdgcn_mfma_f32_32x32x2f32, ::__builtin_amdgcn_mfma_i32_4x4x4i8, ::__builtin_amdgcn_mfma_i32_16x16x4i8,
    ::__builtin_amdgcn_mfma_i32_32x32x4i8, ::__builtin_amdgcn_mfma_f32_4x4x2bf16,
    ::__builtin_amdgcn_mfma_f32_16x16x2bf16, ::__builtin_amdgcn_mfma_f32_16x16x8bf16,
    ::__builtin_amdgcn_mfma_f32_32x32x2bf16, ::__builtin_amdgcn_mfma_f32_32x32x4bf16,
    ::__builtin_amdgcn_mfma_i32_16x16x16i8, ::__builtin_amdgcn_mfma_i32_32x32x8i8,
    ::__builtin_amdgcn_mfma_f32_4x4x4bf16_1k, ::__builtin_amdgcn_mfma_f32_16x16x4bf16_1k,
    ::__builtin_amdgcn_mfma_f32_16x16x16bf16_1k, ::__builtin_amdgcn_mfma_f32_32x32x4bf16_1k,
    ::__builtin_amdgcn_mfma_f32_32x32x8bf16_1k, ::__builtin_amdgcn_mfma_f64_4x4x4f64,
    ::__builtin_amdgcn_mfma_f64_16x16x4f64, ::__builtin_amdgcn_mfma_i32_16x16x32_i8,
    ::__builtin_amdgcn_mfma_i32_32x32x16_i8, ::__builtin_amdgcn_mfma_f32_16x16x8_xf32,
    ::__builtin_amdgcn_mfma_f32_32x32x4_xf32, ::__builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8,
    ::__builtin_amdgcn_mfma_f32_32x32x16_bf8_bf8, ::__builtin_amdgcn_mfma_f32_16x16x32_bf8_fp8,
    ::__builtin_amdgcn_mfma_f32_32x32x16_bf8_fp8, ::__builtin_amdgcn_mfma_f32_16x16x32_fp8_bf8,
    ::__builtin_amdgcn_mfma_f32_32x32x16_fp8_bf8, ::__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8,
    ::__builtin_amdgcn_mfma_f32_32x32x16_fp8_fp8, ::__builtin_amdgcn_mfma_f32_16x16x32_bf16,
    ::__builtin_amdgcn_mfma_f32_32x32x16_bf16, ::__builtin_amdgcn_mfma_f32_16x16x32_f16,
    ::__builtin_amdgcn_mfma_f32_32x32x16_f16, ::__builtin_amdgcn_mfma_i32_16x16x64_i8,
    ::__builtin_amdgcn_mfma_i32_32x32x32_i8, ::__builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4,
    ::__builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4, ::__builtin_amdgcn_smfmac_f32_16x16x32_bf16,
    ::__builtin_amdgcn_smfmac_f32_32x32x16_bf16, ::__builtin_amdgcn_smfmac_f32_16x16x32_f16,
    ::__builtin_amdgcn_smfmac_f32_32x32x16_f16, ::__builtin_amdgcn_smfmac_i32_16x16x64_i8,
    ::__builtin_amdgcn_smfmac_i32_32x32x32_i8, ::__builtin_amdgcn_smfmac_f32_16x16x64_bf8_bf8,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_bf8_bf8, ::__builtin_amdgcn_smfmac_f32_16x16x64_bf8_fp8,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_bf8_fp8, ::__builtin_amdgcn_smfmac_f32_16x16x64_fp8_bf8,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_fp8_bf8, ::__builtin_amdgcn_smfmac_f32_16x16x64_fp8_fp8,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_fp8_fp8, ::__builtin_amdgcn_smfmac_f32_16x16x64_bf16,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_bf16, ::__builtin_amdgcn_smfmac_f32_16x16x128_bf8_bf8,
    ::__builtin_amdgcn_smfmac_f32_32x32x64_bf8_bf8, ::__builtin_amdgcn_smfmac_f32_16x16x128_bf8_fp8,
    ::__builtin_amdgcn_smfmac_f32_32x32x64_bf8_fp8, ::__builtin_amdgcn_smfmac_f32_16x16x64_f16,
    ::__builtin_amdgcn_smfmac_f32_32x32x32_f16, ::__builtin_amdgcn_smfmac_f32_16x16x128_fp8_bf8,
    ::__builtin_amdgcn_smfmac_f32_32x32x64_fp8_bf8, ::__builtin_amdgcn_smfmac_f32_16x16x128_fp8_fp8,
    ::__builtin_amdgcn_smfmac_f32_32x32x64_fp8_fp8, ::__builtin_amdgcn_smfmac_i32_16x16x128_i8,
    ::__builtin_amdgcn_smfmac_i32_32x32x64_i8, ::__builtin_amdgcn_ds_read_tr16_b64_v4i16,
    ::__builtin_amdgcn_ds_read_tr16_b64_v4f16, ::__builtin_amdgcn_ds_read_tr16_b64_v4bf16,
    ::__builtin_amdgcn_ds_read_tr8_b64_v2i32, ::__builtin_amdgcn_global_load_tr_b128_v8i16,
    ::__builtin_amdgcn_global_load_tr_b128_v8f16, ::__builtin_amdgcn_global_load_tr_b128_v8bf16,
    ::__builtin_amdgcn_global_load_tr_b64_v2i32, ::__builtin_amdgcn_global_load_tr16_b128_v8i16,
    ::__builtin_amdgcn_global_load_tr16_b128_v8f16, ::__builtin_amdgcn_global_load_tr16_b128_v8bf16,
    ::__builtin_amdgcn_global_load_tr8_b64_v2i32, ::__builtin_amdgcn_ds_load_tr16_b128_v8i16,
    ::__builtin_amdgcn_ds_load_tr16_b128_v8f16, ::__builtin_amdgcn_ds_load_tr16_b128_v8bf16,
    ::__builtin_amdgcn_ds_load_tr8_b64_v2i32, ::__builtin_amdgcn_wmma_f32_16x16x16_f16_w32,
    ::__builtin_amdgcn_wmma_f32_16x16x16_f16_w64, ::__builtin_amdgcn_wmma_f32_16x16x16_bf16_w32,
    ::__builtin_amdgcn_wmma_f32_16x16x16_bf16_w64, ::__builtin_amdgcn_wmma_f16_16x16x16_f16_w32,
    ::__builtin_amdgcn_wmma_f16_16x16x16_f16_w64, ::__builtin_amdgcn_wmma_f16_16x16x16_f16_tied_w32,
    ::__builtin_amdgcn_wmma_f16_16x16x16_f16_tied_w64, ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32,
    ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_w64, ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_tied_w32,
    ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_tied_w64, ::__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32,
    ::__builtin_amdgcn_wmma_i32_16x16x16_iu8_w64, ::__builtin_amdgcn_wmma_i32_16x16x16_iu4_w32,
    ::__builtin_amdgcn_wmma_i32_16x16x16_iu4_w64, ::__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12, ::__builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_bf16_w64_gfx12, ::__builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12,
    ::__builtin_amdgcn_wmma_f16_16x16x16_f16_w64_gfx12, ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32_gfx12,
    ::__builtin_amdgcn_wmma_bf16_16x16x16_bf16_w64_gfx12, ::__builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w64_gfx12, ::__builtin_amdgcn_wmma_f32_16x16x16_fp8_bf8_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_fp8_bf8_w64_gfx12, ::__builtin_amdgcn_wmma_f32_16x16x16_bf8_fp8_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_bf8_fp8_w64_gfx12, ::__builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w32_gfx12,
    ::__builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w64_gfx12, ::__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12,
    ::__builtin_amdgcn_wmma_i32_16x16x16_iu8_w64_gfx12, ::__builtin_amdgcn_wmma_i32_16x16x16_iu4_w32_gfx12,
    ::__builtin_amdgcn_wmma_i32_16x16x16_iu4_w64_gfx12, ::__builtin_amdgcn_wmma_i32_16x16x32_iu4_w32_gfx12,
    ::__builtin_amdgcn_wmma_i32_16x16x32_iu4_w64_gfx12, ::__builtin_amdgcn_swmmac_f32_16x16x32_f16_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_f16_w64, ::__builtin_amdgcn_swmmac_f32_16x16x32_bf16_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_bf16_w64, ::__builtin_amdgcn_swmmac_f16_16x16x32_f16_w32,
    ::__builtin_amdgcn_swmmac_f16_16x16x32_f16_w64, ::__builtin_amdgcn_swmmac_bf16_16x16x32_bf16_w32,
    ::__builtin_amdgcn_swmmac_bf16_16x16x32_bf16_w64, ::__builtin_amdgcn_swmmac_f32_16x16x32_fp8_fp8_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_fp8_fp8_w64, ::__builtin_amdgcn_swmmac_f32_16x16x32_fp8_bf8_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_fp8_bf8_w64, ::__builtin_amdgcn_swmmac_f32_16x16x32_bf8_fp8_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_bf8_fp8_w64, ::__builtin_amdgcn_swmmac_f32_16x16x32_bf8_bf8_w32,
    ::__builtin_amdgcn_swmmac_f32_16x16x32_bf8_bf8_w64, ::__builtin_amdgcn_swmmac_i32_16x16x32_iu8_w32,
    ::__builtin_amdgcn_swmmac_i32_16x16x32_iu8_w64, ::__builtin_amdgcn_swmmac_i32_16x16x32_iu4_w32,
    ::__builtin_amdgcn_swmmac_i32_16x16x32_iu4_w64, ::__builtin_amdgcn_swmmac_i32_16x16x64_iu4_w32,
    ::__builtin_amdgcn_swmmac_i32_16x16x64_iu4_w64, ::__builtin_amdgcn_wmma_f32_16x16x4_f32,
    ::__builtin_amdgcn_wmma_f32_16x16x32_f16, ::__builtin_amdgcn_wmma_f16_16x16x32_f16,
    ::__builtin_amdgcn_wmma_f32_16x16x32_bf16, ::__builtin_amdgcn_wmma_bf16_16x16x32_bf16,
    ::__builtin_amdgcn_wmma_bf16f32_16x16x32_bf16, ::__builtin_amdgcn_wmma_f32_16x16x64_fp8_fp8,
    ::__builtin_amdgcn_wmma_f32_16x16x64_fp8_bf8, ::__builtin_amdgcn_wmma_f32_16x16x64_bf8_fp8,
    ::__builtin_amdgcn_wmma_f32_16x16x64_bf8_bf8, ::__builtin_amdgcn_wmma_f16_16x16x64_fp8_fp8,
    ::__builtin_amdgcn_wmma_f16_16x16x64_fp8_bf8, ::__builtin_amdgcn_wmma_f16_16x16x64_bf8_fp8,
    ::__builtin_amdgcn_wmma_f16_16x16x64_bf8_bf8, ::__builtin_amdgcn_wmma_f32_16x16x128_fp8_fp8,
    ::__builtin_amdgcn_wmma_f32_16x16x128_fp8_bf8, ::__builtin_amdgcn_wmma_f32_16x16x128_bf8_fp8,
    ::__builtin_amdgcn_wmma_f32_16x16x128_bf8_bf8, ::__builtin_amdgcn_wmma_f16_16x16x128_fp8_fp8,
    ::__builtin_amdgcn_wmma_f16_16x16x128_fp8_bf8, ::__builtin_amdgcn_wmma_f16_16x16x128_bf8_fp8,
    ::__builtin_amdgcn_wmma_f16_16x16x128_bf8_bf8, ::__builtin_amdgcn_wmma_i32_16x16x64_iu8,
    ::__builtin_amdgcn_wmma_f32_16x16x128_f8f6f4, ::__builtin_amdgcn_wmma_scale_f32_16x16x128_f8f6f4,
    ::__builtin_amdgcn_wmma_scale16_f32_16x16x128_f8f6f4, ::__builtin_amdgcn_wmma_f32_32x16x128_f4,
    ::__builtin_amdgcn_wmma_scale_f32_32x16x128_f4, ::__builtin_amdgcn_wmma_scale16_f32_32x16x128_f4;

__constant__ float factor;
__managed__ float total;

__host__ __device__ __forceinline__ float approximate(float x) {
  return __expf(x) + __exp10f(x) + __logf(x) + __log2f(x) + __log10f(x) + __powf(x, x) + __sinf(x) + __cosf(x) +
         __tanf(x);
}

template <int First, int Second>
__global__ void __launch_bounds__(64) kernel(float* data) {
  __shared__ __align__(16) float fixed[First + Second];
  HIP_DYNAMIC_SHARED(float, dynamic)
  fixed[0] = __builtin_nontemporal_load(data);
  __builtin_nontemporal_store(approximate(fixed[0] * dynamic[0]), data);
}

double launch(float* data, hipStream_t stream, hipEvent_t event, const hipDeviceProp_t& gpu) {
  hipMemcpyToSymbol(HIP_SYMBOL(factor), data, sizeof factor);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(kernel<1, 2>), dim3(1), dim3(64), 4, stream, data);
  hipExtLaunchKernelGGL(kernel<1, 2>, dim3(1), dim3(64), 4, stream, event, event, 0, data);
  return 0.0 + gpu.name[0] + gpu.gcnArchName[0] + gpu.totalGlobalMem + gpu.sharedMemPerBlock +
         gpu.sharedMemPerBlockOptin + gpu.sharedMemPerMultiprocessor + gpu.maxSharedMemoryPerMultiProcessor +
         gpu.warpSize + gpu.maxThreadsPerBlock + gpu.maxThreadsPerMultiProcessor + gpu.maxThreadsDim[2] +
         gpu.maxGridSize[2] + gpu.multiProcessorCount + gpu.clockRate + gpu.memoryClockRate + gpu.memoryBusWidth +
         gpu.major + gpu.minor;
}

}  // namespace emulated
