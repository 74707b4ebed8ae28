"""mfmafrag-emulate: what it rewrites, and that messages still point at the user's lines."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools" / "emulate"
sys.path.insert(0, str(TOOL))

from mfmafrag_emulate.rewrite import has_lane_operations, may_wait, needs_lockstep, rewrite  # noqa: E402


class Rewriting(unittest.TestCase):
    def test_the_kernel_is_the_whole_expression_before_the_brackets(self) -> None:
        kernels = ["k", "::a::b<c<int>>::k<d<e<1>>>", "k<(1 > 2), f(3, 4)>", "(*pointer)", "all[i + 1].run", "p->k"]
        for kernel in [*kernels, "name##_f16", "choose(1)", "(k<1, 2>)"]:
            for before in ("", "if (a < b) ", "else ", "case 1: ", "{"):
                rewritten = rewrite(f"x; {before}{kernel} <<<a >> 1, size<f<g>>()>>>(1);")
                self.assertIn(f"{before} MFMAFRAG_EMULATOR_CONFIGURE(MFMAFRAG_EMULATOR_KERNEL({kernel} ), ", rewritten)
                self.assertTrue(rewritten.endswith("a >> 1, size<f<g>>())(1);"), rewritten)

    def test_what_only_looks_like_hip_stays(self) -> None:
        for code in (
            '// k<<<1, 1>>>();\nputs("k<<<1, 1>>>()"); /* extern __shared__ int a[]; */',
            'R"x(" k<<<1, 1>>>() )x"; friend S& operator<<<T>(S&, A<B<C<T>>>);',
            "extern int a[]; __shared__ int b[1'000];",
            "#define BOUNDS __launch_bounds__(64)\nvoid f() {}",
            "__global__ void __launch_bounds__(64) declared();\nvoid f() {}",
        ):
            self.assertEqual(rewrite(code), code)

    def test_no_line_moves(self) -> None:
        code = "void __launch_bounds__(\n64) k() {\nextern\n__shared__ int a[], b[];\n}\nk\n<<<1,\n1>>>\n();"
        self.assertEqual(rewrite(code).count("\n"), code.count("\n"))
        self.assertEqual(rewrite(code).count("dynamic_lds()"), 2)

    def test_only_the_users_votes_and_shuffles_count(self) -> None:
        self.assertTrue(has_lane_operations('# 1 "/home/mfmafrag/samples/a.hip"\n__shfl_xor(1, 1);'))
        self.assertFalse(has_lane_operations('# 1 "a.hip"\n__any_cast(); // __ballot'))
        self.assertFalse(has_lane_operations('# 1 "include/mfmafrag/detail/lanes.hpp"\n__ballot(1);'))

    def test_only_volatile_that_lanes_may_share_puts_them_in_step(self) -> None:
        kernel = '# 1 "a.hip"\n__global__ void k();\n'
        for code in ("volatile float* p = s;", "__shared__ volatile int s[64];", "__device__ volatile int flag = 0;"):
            self.assertTrue(needs_lockstep(kernel + code), code)
        for code in ("volatile int sink = 0;", 'asm volatile("");', '// volatile\nputs("volatile");'):
            self.assertFalse(needs_lockstep(kernel + code), code)
        self.assertFalse(needs_lockstep(kernel + '# 1 "/usr/include/c++/12/atomic" 3\nvolatile int* p;'))

    def test_only_a_source_with_a_way_to_wait_may_be_waiting(self) -> None:
        for code in ("volatile int* p;", "__hip_atomic_load(p, 0, 0);", "__threadfence();"):
            self.assertTrue(may_wait('# 1 "a.hip"\n' + code), code)
        self.assertFalse(may_wait('# 1 "a.hip"\nwhile (i < n) ++i;\n# 1 "/usr/include/c++/12/atomic" 3\natomic a;'))


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compile(self, files: dict[str, str], *options: str) -> subprocess.CompletedProcess[str]:
        for name, text in files.items():
            (self.folder / name).write_text(text)
        sources = [name for name in files if not name.endswith(".h")]
        compiler = [os.environ.get("CXX", "c++"), "-Wall", "-Werror", *options, *sources, "-o", "program"]
        command = [sys.executable, "-B", str(TOOL / "mfmafrag-emulate"), "--gpu", "gfx1100-wave64", *compiler]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_a_stop_names_the_line_of_a_rewritten_header(self) -> None:
        header = """#include <hip/hip_runtime.h>
            template <int N> __global__ void __launch_bounds__(N) k() {
              extern __shared__ int counts[];
              atomicAdd(&counts[warpSize], 1);
            }"""
        first = '#include "k.h"\nvoid go() { k<64><<<1, 64, 256>>>(); }'
        second = '#include "k.h"\nvoid go();\nint main() { k<64><<<1, 65>>>(); go(); }'
        compiled = self.compile({"k.h": header, "first.hip": first, "second.cpp": second})
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        ran = subprocess.run([self.folder / "program"], capture_output=True, text=True, check=False)
        self.assertRegex(ran.stderr, r"__launch_bounds__ allow 64\n.*byte 256 of the dynamic LDS.*/k\.h:4\n")

    def test_a_kernel_has_its_branches_followed_wherever_it_is_launched(self) -> None:
        kernel = """#include <hip/hip_runtime.h>
            __global__ void k(int* out) {
              for (int i = 0; i < 2; ++i) if ((threadIdx.x < 16) == i) out[threadIdx.x] = __popcll(__ballot(1));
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
              printf("%d %d", out[1], out[63]);
            }"""
        compiled = self.compile({"kernel.hip": kernel, "main.hip": main}, "-O1")
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        self.assertEqual(subprocess.check_output([self.folder / "program"], text=True), "21 48")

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
        compiled = self.compile({"a.hip": source})
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        ran = subprocess.run([self.folder / "program"], capture_output=True, text=True, check=False)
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
            struct by_member { int value = SIDE; };
            struct by_constructor { int value; by_constructor() : value(side) {} };
            struct by_operator { int operator()(int value = SIDE) const { return value; } };
            typedef struct { char bytes[SIDE]; } unnamed;
            namespace one { constexpr int chosen = 1; }
            namespace two { constexpr int chosen = 2; }
            template <class> struct trait { static constexpr int number = 1; };
            struct by_method { constexpr int get() const { return SIDE; } };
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
              [] { return 0; }};
            int main(int, char** arguments) { int unused; return cases[arguments[1][0] - '0'](); }"""
        compiled = self.compile({"a.hip": source}, "-Wno-error=unused-variable")
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        self.assertIn("unused variable", compiled.stderr)
        for case in "0123456789":
            ran = subprocess.run([self.folder / "program", case], capture_output=True, text=True, check=False)
            self.assertEqual("the host runs the function" in ran.stderr, case != "9", case)

    def test_a_kernel_with_no_way_to_wait_is_given_time(self) -> None:
        source = """#include <hip/hip_runtime.h>
            #include <ctime>
            __global__ void k() { for (auto start = std::clock(); std::clock() - start < CLOCKS_PER_SEC * 3 / 2;) {} }
            int main() { k<<<1, 1>>>(); }"""
        compiled = self.compile({"a.hip": source})
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        subprocess.run([self.folder / "program"], env={**os.environ, "MFMAFRAG_EMULATOR_PATIENCE": "1"}, check=True)

    def test_an_error_names_the_users_line(self) -> None:
        source = "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() { k<<<1,\n1>>>();\nhipGraph_t g; }"
        compiled = self.compile({"a.hip": source})
        self.assertNotEqual(compiled.returncode, 0)
        self.assertRegex(compiled.stderr, r"a\.hip:5:\d+: error: .*hipGraph_t")


if __name__ == "__main__":
    unittest.main()
