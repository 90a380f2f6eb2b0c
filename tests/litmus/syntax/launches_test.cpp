#include <gmock/gmock.h>

#include "input_error.hpp"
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
           {"cooperative<<<1,1>>>()", "cooperative<<<1, 1>>>()", "a kernel may bear a keyword's name"}}) {
    const dogcat::Test test = parse_test(launching("launch " + row.written));
    EXPECT_THAT(print_test(test), testing::EndsWith("source \"k.cu\"\nlaunch " + row.printed + "\n")) << row.why;
    EXPECT_EQ(parse_test(print_test(test)), test) << row.why;
  }
}

TEST(Launches, StreamsBecomeStages) {
  struct Row {
    std::vector<int> streams, stages;
    std::string why;
  };
  for (const Row& row : std::initializer_list<Row>{{{0, 0}, {0, 1}, "one stream is in order"},
                                                   {{1, 1}, {0, 1}, "whichever it is"},
                                                   {{0, 1, 2, 0}, {0, 1, 1, 2}, "stream 0 waits, and is waited for"}}) {
    std::string lines;
    for (const int stream : row.streams) lines += "launch k<<<1, 1, 0, " + std::to_string(stream) + ">>>()\n";
    std::vector<int> stages;
    for (const KernelLaunch& launch : parse_test(launching(lines)).launches) stages.push_back(launch.stage);
    EXPECT_EQ(stages, row.stages) << row.why;
  }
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
           {launching("launch k<<<1,1,0,1>>>() launch k<<<1,1,0,1>>>() launch k<<<1,1,0,2>>>()"), "beside another"},
           {launching("launch k<<<1,1,0,1>>>() launch k<<<1,1,0,2>>>() launch k<<<1,1,0,1>>>()"), "beside another"},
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
