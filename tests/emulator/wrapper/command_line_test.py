"""Options and build tools mean to mfmafrag-emulate what they mean to a compiler."""

import os
import re
import shlex
import shutil
import time
import unittest

from project import COMPILER, ROOT, WRAPPER, Project

# Enough of the emulator for a source to be taken for HIP, and it compiles in no time.
HIP = """#include <hip/detail/language.hpp>
extern "C" int printf(const char*, ...);
namespace mfmafrag_emulator::detail {
inline bool runs_on_host() { return true; }
inline void stop_on_host(const char*, const char*, int) { __builtin_trap(); }
}
"""
PRINTS_VALUE = HIP + 'int main() { printf("%d", VALUE); }\n'
READS_HOSTS_HEADER = '#ifdef __gfx1100__\n#define VALUE 0\n#else\n#include "value.h"\n#endif\n' + PRINTS_VALUE


class Options(Project):
    def test_every_way_to_define_a_macro(self) -> None:
        self.write(
            {"k.hip": PRINTS_VALUE, "flags": "@more", "more": "'-DVALUE=3 + 4'\r\nk.hip", "v.cu": "#define VALUE 7"}
        )
        for way in (
            ["@flags"],
            ["-D", "VALUE=7", "k.hip"],
            ["-Wp,-DVALUE=7", "-x", "hip", "k.hip"],
            ["k.hip", "-Xpreprocessor", "-DVALUE=7", "-lm"],
            ["-imacros", "v.cu", "k.hip"],
            ["-iquote", ".", "-include", "v.cu", "k.hip"],
            ["--define-macro", "VALUE=7", "-xc++", "-"],
        ):
            with self.subTest(way):
                self.compile(*way, "-oprogram", piped=PRINTS_VALUE)
                self.assertEqual(self.succeed("./program"), "7")
                (self.folder / "program").unlink()

    def test_each_stage_names_its_outputs_as_the_compiler_does(self) -> None:
        other = HIP + "__device__ int other() { return 1; }"
        self.write({"a $b/k.hip": PRINTS_VALUE, "other.cpp": other, "plain.s": ""})
        for stage, made in (("-fsyntax-only", []), ("-S", ["k.s", "other.s"]), ("-c", ["k.o", "other.o"])):
            before = set(os.listdir(self.folder))
            self.compile("-DVALUE=5", stage, "a $b/k.hip", "other.cpp")
            self.assertEqual(sorted(set(os.listdir(self.folder)) - before), made)
        self.compile("-DVALUE=6", "other.o", "a $b/k.hip", "plain.s", "-Wl,-z,noexecstack")
        self.assertEqual(self.succeed("./a.out"), "6")
        self.assertIn("VALUE", self.refusal("-fsyntax-only", "a $b/k.hip"))
        self.assertRegex(self.refusal("-c", "a $b/k.hip", "other.cpp", "-o", "both.o"), "multiple")
        self.assertIn("absent.hip", self.refusal("absent.hip"))
        self.assertIn("-fno-such-option", self.refusal("-fno-such-option", "other.cpp"))

    def test_preprocessed_text_keeps_the_host_pass(self) -> None:
        self.write({"k.hip": READS_HOSTS_HEADER, "value.h": "#define VALUE 8"})
        self.write({"k.ii": self.compile("-E", "k.hip"), "bare.ii": self.compile("-E", "-P", "k.hip")})
        self.compile("k.ii")
        self.assertEqual(self.succeed("./a.out"), "8")
        self.assertIn("lacks the host pass", self.refusal("bare.ii"))
        self.assertIn("#define __gfx1100__ 1", self.compile("-E", "-dM", "k.hip"))
        self.assertRegex(self.compile("-MM", "k.hip"), r"(?s)^k\.o: k\.hip.*value\.h")

    def test_pragmas_and_macros_draw_no_false_message(self) -> None:
        source = """#define BYTES 2
            #define WIDTH BYTES
            #define IS(a, b) (a == b)
            #define PACKED _Pragma("pack(push, 1)")
            PACKED struct tight { char a; int b; };
            #pragma pack(pop)
            #pragma push_macro("IS")
            #undef IS
            #pragma pop_macro("IS")
            #pragma GCC diagnostic ignored "-Wunused-variable"
            int main(int count, char**) {
              int unused;
              #pragma unroll WIDTH
              for (int i = 0; i < BYTES; ++i) if (IS(count, count)) printf("%zu", sizeof(tight));
              switch (count) { case 1: printf(R"(
            #define KEPT __host__)");  // fall through
                default: printf(" %d", __builtin_LINE()); }
            }"""
        self.write({"k.hip": HIP + source})
        self.compile("-O2", "-pedantic", "-g3", "k.hip")
        self.assertEqual(self.succeed("./a.out"), "55\n            #define KEPT __host__ 23")

    def test_messages_name_the_users_lines_once(self) -> None:
        self.write({"k.hip": f'{HIP}#include "sub/k.h"\n#warning mine', "sub/k.h": "\n\nint f() { return absent; }"})
        messages = self.refusal("-c", "k.hip")
        self.assertRegex(messages, r"sub/k\.h:3:18: error: .*absent")
        self.assertEqual(len(re.findall(r"k\.hip:8:\d+: warning", messages)), 1)

    def test_a_source_that_has_no_host_pass_is_refused(self) -> None:
        self.write({"k.hip": "#ifndef __gfx1100__\n#error no target\n#endif\n" + HIP})
        self.assertRegex(self.refusal("-c", "k.hip"), r"(?s)k\.hip:2:.*in the host pass")
        self.compile("-c", "k.hip", "-DMFMAFRAG_EMULATOR_ONE_PASS")


class BuildTools(Project):
    def follows_changes(self, *build: str, program: str, **variables: str) -> None:
        for value in "121":
            time.sleep(0.02)  # Past the file system's clock tick.
            self.write({"k.hip": READS_HOSTS_HEADER} if not (self.folder / "k.hip").exists() else {})
            self.write({"value.h": f"#define VALUE {value}"})
            self.succeed(*build, **variables)
            self.assertEqual(self.succeed(program), value)

    def write_makefile(self, compiler: list[str]) -> None:
        rules = "out/k: out/k.o\n\t$(C) -o $@ $<\nout/k.o: k.hip\n\t$(C) -MMD -MP -c $< -o $@\n-include out/k.d\n"
        self.write({"Makefile": f"C = {shlex.join(compiler)}\n{rules}", "out/.keep": ""})

    @unittest.skipUnless(shutil.which("make"), "needs make")
    def test_make_knows_the_headers_of_both_passes(self) -> None:
        self.write_makefile([*WRAPPER, COMPILER])
        self.follows_changes("make", program="out/k")
        self.succeed("make", "--question")

    @unittest.skipUnless(shutil.which("make") and shutil.which("ccache"), "needs make and ccache")
    def test_ccache_before_or_after_the_wrapper(self) -> None:
        for cache, compiler in {"after": [*WRAPPER, "ccache"], "before": ["ccache", *WRAPPER[2:]]}.items():
            with self.subTest(cache):
                self.write_makefile([*compiler, os.path.basename(COMPILER)])
                variables = {
                    "CCACHE_DIR": str(self.folder / cache),
                    "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
                    "PYTHONDONTWRITEBYTECODE": "1",
                }
                self.follows_changes("make", program="out/k", **variables)
                self.assertRegex(self.succeed("ccache", "--print-stats", **variables), r"cache_hit\t1")

    @unittest.skipUnless(shutil.which("cmake") and shutil.which("ninja"), "needs cmake and ninja")
    def test_cmake_and_ninja_with_precompiled_headers(self) -> None:
        lists = f"""cmake_minimum_required(VERSION 3.25)
            project(p CXX)
            include({ROOT}/cmake/emulate.cmake)
            add_library(mfmafrag::emulator INTERFACE IMPORTED)
            include_directories({ROOT}/include/mfmafrag/emulator)
            add_compile_options(-std=c++17 -Werror)
            foreach(header hip plain)
              add_executable(${{header}} k.hip)
              target_precompile_headers(${{header}} PRIVATE ${{header}}.h)
              mfmafrag_emulate(${{header}} gfx1100)
            endforeach()"""
        header = "#include <hip/detail/language.hpp>\n__global__ void k();\n#define GO k<<<1, 1>>>()\nstruct once {};"
        self.write({"CMakeLists.txt": lists, "hip.h": header, "plain.h": "struct once {};"})
        self.write({"k.hip": READS_HOSTS_HEADER + "once used;"})
        self.succeed("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_CXX_COMPILER={COMPILER}")
        self.follows_changes("ninja", "-C", "out", program="out/hip")
        self.assertEqual(self.succeed("out/plain"), "1")
        self.assertIn("no work", self.succeed("ninja", "-C", "out"))

    def test_a_header_that_is_precompiled_by_hand(self) -> None:
        self.write({"all.h": HIP + "#define VALUE 4", "k.hip": 'int main() { printf("%d", VALUE); }'})
        self.compile("-x", "c++-header", "all.h", "-o", "all.h.gch")
        self.compile("-Winvalid-pch", "-include", "all.h", "k.hip")
        self.assertEqual(self.succeed("./a.out"), "4")
