"""Programs that mfmafrag-emulate builds: their values, their stops, and the lines that those name."""

from project import COMPILER, ROOT, WRAPPER, Project


class Programs(Project):
    def build(self, files: dict[str, str], *options: str) -> None:
        self.write(files)
        self.compile(*options, *(name for name in files if not name.endswith(".h")))

    def test_a_stop_names_the_line_of_a_rewritten_header(self) -> None:
        header = """#include <hip/hip_runtime.h>
            template <int N> __global__ void __launch_bounds__(N) k() {
              extern __shared__ int counts[];
              atomicAdd(&counts[warpSize], 1);
            }"""
        first = '#include "k.h"\nvoid go() { k<64><<<1, 64, 128>>>(); }'
        second = '#include "k.h"\nvoid go();\nint main() { k<64><<<1, 65>>>(); go(); }'
        self.build({"k.h": header, "first.hip": first, "second.cpp": second})
        ran = self.attempt("./a.out")
        self.assertRegex(ran.stderr, r"__launch_bounds__ allow 64\n.*byte 128 of the dynamic LDS.*/k\.h:4\n")

    def test_strict_takes_a_program_whose_lds_is_all_dynamic(self) -> None:
        source = """#include <hip/hip_runtime.h>
            extern __shared__ int outside[];
            extern __shared__ int outside[];
            extern "C" __global__ void k() {
              extern __shared__ int inside[];
              inside[0] = 7;
              printf("%d", outside[0]);
            }
            int main() { k<<<1, 1, 65536>>>(); }"""
        self.write({"a.hip": source})
        self.succeed(*WRAPPER, "--strict", COMPILER, "a.hip")
        self.assertEqual(self.succeed("./a.out"), "7")

    def test_a_kernel_has_its_branches_followed_wherever_it_is_launched(self) -> None:
        kernel = """#include <hip/hip_runtime.h>
            #define VOTE(name) __##name(1)
            __global__ void k(int* out) {
              for (int i = 0; i < 2; ++i) if ((threadIdx.x < 16) == i) out[threadIdx.x] = __popcll(VOTE(ballot));
            }"""
        main = """#include <hip/hip_runtime.h>
            __global__ void k(int* out);
            __global__ void pass(int* __restrict__ out) {
              const int before = out[0];
              __syncthreads();
              if (threadIdx.x == 127) out[0] = 5;
              __syncthreads();
              if (threadIdx.x == 0) out[1] = before + out[0];
            }
            int main() {
              int* out;
              (void)hipMallocManaged(&out, 256);
              k<<<1, 64>>>(out);
              pass<<<1, 128>>>(out);
              printf("%d %d", out[1], out[31]);
            }"""
        self.build({"kernel.hip": kernel, "main.hip": main}, "-O1")
        self.assertEqual(self.succeed("./a.out"), "21 16")

    def test_the_host_stops_at_a_constant_that_differs_between_the_passes(self) -> None:
        source = """#include <hip/hip_runtime.h>
            #ifdef __gfx1100__
            constexpr int lanes = 64;
            #else
            constexpr int lanes = 1;
            #endif
            constexpr int twice = 2 * lanes;
            __host__ __device__ int count() { return twice; }
            __global__ void k() { printf("%d\\n", count()); }
            int main() { k<<<1, 1>>>(); return count(); }"""
        self.build({"a.hip": source})
        ran = self.attempt("./a.out")
        self.assertEqual(ran.stdout, "128\n")
        self.assertIn("the host runs the function at a.hip:8, whose `twice` depends on", ran.stderr)

    def test_the_host_stops_wherever_it_cannot_have_its_own_reading(self) -> None:
        source = """#include <hip/hip_runtime.h>
            #ifdef __HIP_DEVICE_COMPILE__
            #define SIDE 2
            #else
            #define SIDE 1
            #endif
            constexpr int side = SIDE;
            __global__ void k(int* out) { *out = side; }
            struct by_member { int value = SIDE; };
            struct by_constructor { int value; by_constructor() : value(side) {} };
            struct by_operator { int operator()(int value = SIDE) const { return value; } };
            typedef struct { char bytes[SIDE]; } unnamed;
            namespace one { constexpr int chosen = 1; }
            namespace two { constexpr int chosen = 2; }
            template <class> struct trait { static constexpr int number = 1; };
            struct by_method { constexpr int get() const { return SIDE; } };
            constexpr int operator""_sides(unsigned long long) { return SIDE; }
            struct by_union { union { char bytes[SIDE]; }; };
            constexpr int by_lambda = [] { return SIDE; }();
            int overloaded(double) { return 1; }
            #if SIDE == 2
            using namespace two;
            template <> struct trait<int> { static constexpr int number = 2; };
            __device__ int overloaded(float) { return 2; }
            #else
            using namespace one;
            #endif
            auto closure() { return [value = SIDE] { return value; }; }
            int (*const cases[])() = {
              [] { return by_member().value; }, [] { return by_constructor().value; }, [] { return by_operator()(); },
              [] { return int(sizeof(unnamed)); }, [] { return chosen; }, [] { return trait<int>::number; },
              [] { return overloaded(1.0f); }, [] { return closure()(); }, [] { return by_method().get(); },
              [] { return 1_sides; }, [] { return int(sizeof(by_union)); }, [] { return by_lambda; }, [] { return 0; }};
            int main(int, char** arguments) { return cases[atoi(arguments[1])](); }"""
        self.build({"a.hip": source}, "-Wno-unused-const-variable")
        for case in map(str, range(13)):
            ran = self.attempt("./a.out", case)
            self.assertEqual("the host runs the function" in ran.stderr, case != "12", case)

    def test_a_kernel_with_no_way_to_wait_is_given_time(self) -> None:
        source = """#include <hip/hip_runtime.h>
            #include <ctime>
            __global__ void k() { for (auto start = std::clock(); std::clock() - start < CLOCKS_PER_SEC * 3 / 2;) {} }
            int main() { k<<<1, 1>>>(); }"""
        self.build({"a.hip": source})
        self.succeed("./a.out", MFMAFRAG_EMULATOR_PATIENCE="1")

    def test_macros_that_derive_from_the_target_have_the_hosts_values(self) -> None:
        header = """#include <rocwmma/internal/constants.hpp>
            #if ROCWMMA_ARCH_GFX11
            #define TILE 16
            #else
            #define TILE 32
            #endif
            inline int tile() { return TILE; }
            namespace narrow { constexpr int rows = 1; }
            namespace wide { constexpr int rows = 2; }
            #if TILE == 16
            using namespace narrow;
            #else
            using namespace wide;
            #endif"""
        source = """#include <tile.h>
            using rocwmma::Constants;
            constexpr bool is_host = ROCWMMA_ARCH_HOST;
            int exported = TILE;
            struct for_kernels { static constexpr int size = TILE; };
            struct namesake { int size; };
            __host__ __device__ void report(const char* side) {
              printf("%s %d %d %d %d %x %u %s\\n", side,
                     ROCWMMA_ARCH_HOST, ROCWMMA_ARCH_GFX1100, ROCWMMA_WAVE32_MODE, TILE,
                     Constants::AMDGCN_CURRENT_ARCH_ID, Constants::AMDGCN_WAVE_SIZE, mfmafrag::current_target().name);
            }
            __global__ void k() { report("current_target()"), printf("%d %d\\n", rows, for_kernels::size); }
            int from_other_source();
            int main() {
              k<<<1, 1>>>();
              report("current_target()");
              printf("%d %d %d %d %d", is_host, tile(), narrow::rows, namesake{3}.size, from_other_source());
            }"""
        other = "extern int exported;\nint from_other_source() { return exported; }"
        files = {"mfmafrag/detail/tile.h": header, "a.hip": source, "other.cpp": other}
        self.build(files, "-isystem", "mfmafrag/detail", f"-I{ROOT}/include/mfmafrag/compat")
        on_device, on_host = "current_target() 0 1 1 16 1100 32 gfx1100", "current_target() 1 0 0 32 0 64 host"
        self.assertEqual(self.succeed("./a.out"), f"{on_device}\n1 16\n{on_host}\n1 32 1 3 32")

    def test_the_host_stops_at_a_fragments_size(self) -> None:
        source = """#include <mfmafrag/fragment.hpp>
            using sums = mfmafrag::fragment<mfmafrag::accumulator, 16, 16, 16, float>;
            int per_lane() { return sums::num_elements; }
            int main(int count, char**) { return count > 1 ? per_lane() : sums::rows - 16; }"""
        self.build({"a.hip": source})
        self.succeed("./a.out")
        self.assertIn("the host runs the function at a.hip:3", self.attempt("./a.out", "size").stderr)

    def test_the_plain_line_stops_where_the_host_evaluates_a_target_macro(self) -> None:
        source = """#include <rocwmma/internal/constants.hpp>
            #if ROCWMMA_ARCH_GFX942
            __host__ __device__ void report() { printf("%d", ROCWMMA_ARCH_GFX9); }
            #endif
            __global__ void k() { report(); }
            int main() { hipLaunchKernelGGL(k, 1, 1, 0, nullptr); report(); }"""
        self.write({"a.cpp": source})
        folders = [f"-I{ROOT}/include{folder}" for folder in ("", "/mfmafrag/emulator", "/mfmafrag/compat")]
        self.succeed(COMPILER, "-std=c++17", "-D__gfx942__", *folders, "a.cpp")
        ran = self.attempt("./a.out")
        self.assertEqual(ran.stdout, "1")
        self.assertIn("compile with mfmafrag-emulate", ran.stderr)
