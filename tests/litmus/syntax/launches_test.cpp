#include <fmt/format.h>
#include <gmock/gmock.h>

#include "input_error.hpp"
#include "litmus/ir/grid_order.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

std::string launching(const std::string& lines, const std::string& init = "u32 a[64]; f32 x;") {
  return "PTX t\n{ " + init + " }\nsource \"k.cu\"\n" + lines + "\n";
}

TEST(Launches, ReadAsCudaWritesThemAndPrintBack) {
  struct Row {
    std::string written, printed, why;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"k<<<3,64>>>(a,x);", "k<<<3, 64>>>(a, x)", "a pasted launch ends with a semicolon"},
           {"k << <3, 64 >> >()", "k<<<3, 64>>>()", "as editors without CUDA format it"},
           {"ns :: k< volatile unsigned, T<2> ><<<1,1>>>()", "ns::k<volatile unsigned,T<2>><<<1, 1>>>()", "templates"},
           {"k<<<dim3(2,3), {4,1,2}>>>()", "k<<<dim3(2, 3), dim3(4, 1, 2)>>>()", "three dimensions"},
           {"k<<<(100+31)/32, 1<<5, 8*sizeof(unsigned long long)>>>()", "k<<<4, 32, 64>>>()", "arithmetic"},
           {"k<<<1,1>>>(a + 2, &a[3], &x)", "k<<<1, 1>>>(a + 2, a + 3, x)", "offsets count elements"},
           {"k<<<1,1>>>(-1, 0.5f, 2*3, true, nullptr, 0xff)", "k<<<1, 1>>>(-1, 0.5f, 6, 1, 0, 0xff)", "numbers"},
           {"cooperative cluster(2) k<<<4,1,0,1>>>()", "cooperative cluster(2) k<<<4, 1, 0, 1>>>()", "attributes"},
           {"gpu( 1 ) k<<<1,1>>>()", "gpu(1) k<<<1, 1>>>()", "another GPU"},
           {"cooperative<<<1,1>>>()", "cooperative<<<1, 1>>>()", "a kernel may bear a keyword's name"}}) {
    const dogcat::Test test = parse_test(launching("launch " + row.written));
    EXPECT_THAT(print_test(test), testing::EndsWith("source \"k.cu\"\nlaunch " + row.printed + "\n")) << row.why;
    EXPECT_EQ(parse_test(print_test(test)), test) << row.why;
  }
}

TEST(Launches, WaitForTheirStreamAndTheDefaultStreamOfTheirGpu) {
  struct Row {
    std::vector<std::pair<std::string, int>> launches;  // attributes and stream
    std::vector<int> before_start, before_wait;         // of the last
    std::string why;
  };
  for (const Row& row : std::initializer_list<Row>{
           {{{"", 1}, {"", 2}, {"", 1}}, {0}, {}, "one stream is in order, whatever runs beside it"},
           {{{"", 1}, {"", 2}, {"", 0}}, {0, 1}, {}, "stream 0 waits for the others"},
           {{{"", 0}, {"", 1}, {"", 2}}, {0}, {}, "and they for it"},
           {{{"", 0}, {"gpu(1)", 0}}, {}, {}, "each GPU has its own streams"},
           {{{"", 0}, {"", 1}, {"dependent", 1}}, {0}, {1}, "a dependent launch overlaps only its own stream"}}) {
    std::string lines;
    for (const auto& [words, stream] : row.launches)
      lines += fmt::format("launch {} k<<<1, 1, 0, {}>>>()\n", words, stream);
    const std::vector<Submission> submissions = submissions_of(parse_test(launching(lines)));
    const Prerequisites found = prerequisites_of(submissions, static_cast<int>(submissions.size()) - 1);
    EXPECT_EQ(found.before_start, row.before_start) << row.why;
    EXPECT_EQ(found.before_wait, row.before_wait) << row.why;
  }
}

TEST(Grids, ThreadsShareWhatOneOfThemSaysOfTheirGrid) {
  const dogcat::Test test = parse_test(
      "PTX t { x @ gpu 1; y; } P0@cta 0,grid 3,dependent | P1@cta 1,stream 2 | P2@cta 2,grid 3,stream 2 | P3@cta 0,gpu "
      "1;"
      "st x, 1 | st y, 1 | | ; exists x == 1");
  EXPECT_EQ(submissions_of(test), (std::vector<Submission>{{0, 2, false}, {1, 0, false}, {0, 2, true}}));
  EXPECT_EQ(submission_of(test, 0), 2);
  EXPECT_EQ(gpu_holding(test, test.locations[0]), 1);
  EXPECT_EQ(gpu_holding(test, test.locations[1]), 0);
  EXPECT_EQ(parse_test(print_test(test)), test);
}

TEST(Launches, TakeParametersAndLongArrays) {
  const std::vector<dogcat::Test> tests = parse_tests(
      launching("launch k<${n}><<<${n}, 32>>>(a) forall (a[99999] == 1)", "@param n = 2, 4; a[100000];"), "");
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[1].launches.at(0).kernel, "k<4>");
  EXPECT_TRUE(tests[1].has_condition());
  EXPECT_NE(hash_test(tests[0]), hash_test(tests[1]));
}

TEST(Launches, SayWhatIsWrong) {
  struct Row {
    std::string text, says;
  };
  for (const Row& row : std::initializer_list<Row>{
           {launching("launch k(a)"), "expected '<<<'"},
           {launching("launch k<<<n, 32>>>(a)"), "use @param"},
           {launching("launch k<<<0, 32>>>(a)"), "the number of blocks cannot be 0"},
           {launching("launch k<<<1, dim3(64, 32)>>>(a)"), "too many threads in a block"},
           {launching("launch k<<<1024, 1024>>>(a)"), "too many threads in all launches"},
           {launching("launch k<<<1/0, 1>>>(a)"), "divides by zero"},
           {launching("launch k<<<1, 1>>>(aa)"), "did you mean 'a'"},
           {launching("launch k<<<1, 1>>>(a + 65)"), "cannot be 65"},
           {launching("launch k<<<1, 1>>>(1x)"), "is not a constant"},
           {launching("launch cluster(2) k<<<3, 1>>>()"), "not a whole number of clusters"},
           {launching("launch k<<<1,1>>>() launch dependent k<<<1,1,0,1>>>()"), "nothing to depend on"},
           {launching("launch k<<<1,1>>>()", "a @ gpu 1;"), "GPU 1, where nothing runs"},
           {"PTX t {} P0@cta 0,dependent; exists 0 == 0", "nothing to depend on"},
           {"PTX t {} P0@cta 0 | P1@cta 0,grid 1; exists 0 == 0", "share a block but not a grid"},
           {"PTX t {} P0@cta 0,cluster 0 | P1@cta 1,cluster 0,grid 1; exists 0 == 0", "share a cluster but not a grid"},
           {"PTX t {} P0@cta 0,stream 1 | P1@cta 1,stream 2; exists 0 == 0", "share a grid but not a stream"},
           {launching("source \"k.ptx\" launch k<<<1, 1>>>()"), "stands alone"},
           {launching("launch k<<<1, 1>>>() exists P0:r0 == 1"), "no named threads"},
           {launching("launch k<<<1, 1>>>()", "P0:r0 = 1;"), "no named threads"},
           {launching("launch k<<<1, 1>>>()", "shared u32 s;"), "cannot be passed shared memory"},
           {launching("launch k<<<1, 1>>>()", "a[262144]; b;"), "too many elements"},
           {"PTX t {} launch k<<<1, 1>>>()", "nothing defines this kernel"}}) {
    EXPECT_THAT(input_error_of([&] { return parse_test(row.text); }), testing::HasSubstr(row.says)) << row.text;
  }
}

}  // namespace
}  // namespace dogcat
