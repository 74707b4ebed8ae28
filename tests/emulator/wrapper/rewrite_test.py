"""What mfmafrag-emulate makes of preprocessed text."""

import random
import sys
import unittest

from project import TOOL

sys.path.insert(0, str(TOOL))

from mfmafrag_emulate.instrumentation import Sight, sight_for  # noqa: E402
from mfmafrag_emulate.rewrite import rewrite  # noqa: E402
from mfmafrag_emulate.unit import Unit  # noqa: E402

SHARED = "__attribute__((aligned(::mfmafrag_emulator::detail::lds_spacing))) thread_local"
OURS = '# 1 "/opt/mfmafrag/emulator/hip/detail/language.hpp"\n'


def rewritten(code: str) -> str:
    return rewrite(Unit(code)).text


def random_kernel(choose: random.Random, depth: int = 3) -> str:
    if depth == 0:
        return choose.choice(["k", "::k", "a::b::k", "(*pointer)", "T::template k<1>"])
    inner = random_kernel(choose, depth - 1)
    values = ["1 << 8", "(1 > 2)", "n < 4", "n >= 2", "n <= 2", "f(3, 4)", "c<d<e<1>>>", "s{1}.n", "a ? 1 : 2", "int"]
    arguments = ", ".join(choose.choices(values, k=choose.randint(1, 3)))
    ends = ["[i + 1]", "(1, 2)", ".run", "->run", f".template get<{arguments}>"]
    return choose.choice([f"({inner})", inner + choose.choice(ends), f"space::k<{arguments}>", inner])


class Rewriting(unittest.TestCase):
    def test_the_kernel_is_the_whole_expression_before_the_brackets(self) -> None:
        choose = random.Random(1)
        befores = ["", "if (a < b) ", "else ", "case 1: ", "{", "} ", "a < b ? ", "(void)", "++i, ", "[[likely]] "]
        shapes = ["a >> 1, size<f<g>>()", "1, size<f<g<h>>>()", "a < b, n<f<g>>", "dim3{1, 2}, 1"]
        for _ in range(2000):
            before, kernel, shape = choose.choice(befores), random_kernel(choose), choose.choice(shapes)
            code = f"x; {before}{kernel}<<<{shape}>>>(1);"
            kept, _, launch = rewritten(code).partition("::mfmafrag_emulator::detail::configure(")
            self.assertEqual(kept.rstrip(), f"x; {before}".rstrip(), code)
            self.assertIn(f'name_kernel("{kernel}", ', launch, code)
            self.assertTrue(launch.endswith(f"), {shape})(1);"), code)

    def test_what_only_looks_like_hip_stays(self) -> None:
        for code in (
            f'puts("k<<<1, 1>>>()"); puts("extern {SHARED} int a[];");',
            'R"x(" k<<<1, 1>>>() )x"; friend S& operator<<<T>(S&, A<B<C<T>>>);',
            f"extern int a[]; {SHARED} int b[1'000];",
            "template <class T = int> __global__ void k(only_if<sizeof(T) == 4, T>* p) { int a = 1; }",
        ):
            self.assertEqual(rewritten(code), code)

    def test_no_line_moves(self) -> None:
        code = f"void __launch_bounds__(\n64) k() {{\nextern\n{SHARED} int a[], b[];\n}}\n"
        code += 'k<\n# 7 "" 3 4\n1\n# 7 ""\n><<<1,\n1>>>\n();'
        self.assertEqual(rewritten(code).count("\n"), code.count("\n"))
        self.assertEqual(rewritten(code).count('\n# 7 ""'), 2)
        self.assertEqual(rewritten(code).count("dynamic_lds()"), 2)

    def test_dynamic_lds_is_defined_once_in_each_scope(self) -> None:
        for code, scopes in {
            'S S extern "C" { S }': 1,
            "namespace a::b { S } namespace a { namespace b { S } S }": 2,
            'S void f() { S S { S } } void g() { puts("}"); S S }': 4,
        }.items():
            self.assertEqual(rewritten(code.replace("S", f"extern {SHARED} int s[];")).count("(&s)"), scopes, code)


class Instrumentation(unittest.TestCase):
    def check(self, sight: Sight, *codes: str) -> None:
        for code in codes:
            self.assertEqual(sight_for(Unit(f'{OURS}# 1 "a.hip"\n__global__ void k();\n{code}')), sight, code)

    def test_only_the_users_votes_and_shuffles_count(self) -> None:
        self.check(Sight.BRANCHES, "__shfl_xor(1, 1);", '# 1 "/home/mfmafrag/detail/a.hpp"\n__ballot(1);')
        self.check(Sight.BRANCHES, '# 1 "/usr/include/votes.h" 3\n__device__ int f() { return __any(1); }')
        self.check(Sight.CALLS_WITHOUT_WAITS, "__any_cast();", '# 1 "/opt/mfmafrag/detail/a.hpp"\n__ballot(1);')

    def test_only_volatile_that_lanes_may_share_puts_them_in_step(self) -> None:
        self.check(Sight.LOCKSTEP, "volatile float* p = s;", "volatile int s[64];", "__managed__ volatile int f = 0;")
        self.check(Sight.CALLS, "volatile int sink = 0;", 'asm volatile("");')

    def test_only_a_source_with_a_way_to_wait_may_be_waiting(self) -> None:
        self.check(Sight.CALLS, "__hip_atomic_load(p, 0, 0);", "__threadfence();")
        self.check(
            Sight.CALLS_WITHOUT_WAITS, 'puts("volatile");', '# 1 "/usr/include/c++/12/atomic" 3\nvolatile int* p;'
        )
