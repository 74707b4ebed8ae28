// The shapes benchmark reads a table as people save it, or says which line it cannot read.
#include <random>
#include <string>

#include <support/test.hpp>

#include "../../benchmarks/shapes/shapes_file.hpp"

namespace {

/// The shapes, or else the refusal.
std::string outcome(const std::string& text) try {
  std::string all;
  for (const auto& [group, m, n, k] : benchmark::read_shapes(text, "f").shapes) {
    all += group + ":" + std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k) + " ";
  }
  return all;
} catch (const std::invalid_argument& error) {
  return error.what();
}

}  // namespace

TEST_CASE("columns are found by name, however the table was saved") {
  for (const char* text : {
           "group\tm\tn\tk\na\t16\t256\t16384\n",
           "group\tm\tk\tn\na\t16\t16384\t256",
           "\xEF\xBB\xBFK,N,M,Group\r\n16384,256,16,a\r\n,,,\r\n",
           "name  m   n   k\r  a  16  256\t16384 \r",
           "Shapes of 2 models\n\ngroup;m;n;k;note\n# b;1;2;3;\na;16;256;16 384;\"x; y\"\n",
           "\"group\",\"m\",\"n\",\"k\"\n\"a\", 16.0, 256, \"16,384\"\n",
           "group\tm\tn\tk\tnote\na\t16\t256\t16,384\n",
           "| group | m | n | k |\n|---|---|---|---|\n| a | 16 | 256 | 16384 |\n",
       }) {
    CHECK(outcome(text) == "a:16x256x16384 ");
  }
  CHECK(outcome("m\tn\tk\n16\t256\t512\n32\t128\t1,048,576\n") == "-:16x256x512 -:32x128x1048576 ");
  CHECK(outcome("group\tm\tn\tk\nlayer 1\t2\t3\t4\n") == "layer 1:2x3x4 ");
  CHECK(benchmark::read_shapes("m,n,k,batch\n1,2,3,4", "f").unused_columns == std::vector<std::string>{"batch"});
}

TEST_CASE("what is no shape is refused with its line") {
  const std::string start = "group\tm\tn\tk\r\na\t1\t2\t3\r\n";
  const std::pair<std::string, std::string> cases[] = {
      {"a\t16\t256\t512\nb\t32\t256\t512\n", "f, line 1: this shape has no headings"},
      {"group\tm\tn\tdepth\na\t16\t256\t512\n", "f, line 2: this shape has no headings"},
      {"m,n,k,m\n1,2,3,4\n", "f, line 1: two columns are named m"},
      {"group,m,n,k,note\na,16,256,16,384,\n", "f, line 2: it has 6 cells under 5"},
      {"m;n;k\n1;2;16,000\n", "f, line 2: k is '16,000'"},
      {start + "b\t32\t256\n", "f, line 3: k is missing"},
      {start + "b\t32\t256\t8\t9\n", "f, line 3: it has 5 cells under 4"},
      {std::string("\xFF\xFEm\0", 4), "f, line 1: this is not plain text"},
      {start + "Total\t1\t2\t3\n", "f, line 3: a total is no shape"},
      {"m,n,k\n#REF!,2,3\n", "f, line 2: m is '#REF!'"},
      {"m n k\n", "f has no shapes"},
      {"", "f has no shapes; start with"}};
  for (const auto& [text, message] : cases) CHECK(outcome(text).substr(0, message.size()) == message);
  for (const std::string size : {"0", "-4", "4k", "1e3", "1.5", "16.000", "16,38", "1,2,345", "0x10", "2147483648"}) {
    const std::string message = "f, line 3: n is '" + size + "'";
    CHECK(outcome(start + "b\t1\t" + size + "\t1\n").substr(0, message.size()) == message);
  }
}

TEST_CASE("any order of columns gives the shapes back") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const char separator = "\t,; "[random() % 4];
    const std::string ending = random() % 2 == 0 ? "\n" : "\r\n";
    const auto size = [&] { return std::to_string(1 + random() % 2000000); };
    std::vector<std::pair<std::string, std::string>> columns = {
        {"group", size()}, {"m", size()}, {"n", size()}, {"k", size()}, {"other", size()}};
    const std::string expected =
        columns[0].second + ":" + columns[1].second + "x" + columns[2].second + "x" + columns[3].second + " ";
    std::shuffle(columns.begin(), columns.end(), random);
    std::string head, row;
    for (const auto& [name, value] : columns) {
      (head += name) += separator;
      (row += value) += separator;
    }
    CHECK(outcome(head.append(ending).append(row)) == expected);
  }
}
