"""`dogcat new`: what it writes must check as it stands, and must blame the kernel for nothing but its own bugs."""

import os

from support import REPOSITORY, CliTest

KERNELS = REPOSITORY / "tests/inputs/kernels"
QUICK = {"DOGCAT_NVCC": "none"}


class WithoutACompiler(CliTest):
    def test_the_template_holds_and_breaks_as_its_comment_says(self):
        self.dogcat("new", "--out", "my flag.litmus")
        self.dogcat("check", "my flag.litmus", "--strict")
        text = self.dogcat("new").stdout.replace("release.gpu", "volatile").replace("acquire.gpu", "volatile")
        self.dogcat("check", self.write("broken.litmus", text), "--strict", status=1)

    def test_ptx_gives_its_pointers_its_block_and_its_shared_memory(self):
        for form, status in [("fixed", 0), ("broken", 1)]:
            text = (KERNELS / f"row_lock_{form}.ptx").read_text().replace("\n", "\r\n")
            self.write(f"a b/{form} é#1.ptx", "\ufeff" + text)
            (self.folder / form).mkdir()
            self.dogcat("new", f"a b/{form} é#1.ptx", "--out", f"{form}/t.litmus")
            self.assertIn("add_row<<<2, 64, 512>>>(arg0, arg1, 0, 0)", (self.folder / form / "t.litmus").read_text())
            self.dogcat("check", f"{form}/t.litmus", "--strict", status=status)

    def test_nothing_is_replaced(self):
        self.write("kept.litmus", "")
        self.write("k.ptx", (KERNELS / "row_lock_fixed.ptx").read_text())
        self.write('a"b.ptx', "")
        os.symlink("nowhere", self.folder / "link")
        before = {path: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}
        for words, message in [("--out kept.litmus", "exists already"), ("k.ptx --out k.ptx", "exists already"),
                               ("--out link", "exists already"), ("--out no/folder/t", "no/folder"),
                               ("my.litmus", "use --out"), ("absent.cu --out t", "no such file"),
                               ("k.ptx --kernel other --out t", "it has add_row"), ('a"b.ptx', "plainer name")]:
            self.assertIn(message, self.dogcat("new", *words.split(), status=2).stderr)
        self.assertEqual({path: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}, before)


class FromCpp(CliTest):
    def new(self, source, *launches, status=0):
        self.skip_without("compiler")
        self.dogcat("new", self.write("k.cu", source), "--out", "k.litmus", env=QUICK)
        for launch in launches:
            self.assertIn(launch, (self.folder / "k.litmus").read_text())
        self.dogcat("check", "k.litmus", "--strict", status=status, env=QUICK)

    def test_a_template_in_a_namespace_beside_a_c_kernel(self):
        self.new('\ufeff// __global__ void gone() {}\r\n#define K \\\r\n  __global__ void unused() {}\r\n'
                 'namespace a::b { template <typename T, int N> __global__ void fill(T* __restrict__ out, T v) {\r\n'
                 '  out[blockIdx.x * N + threadIdx.x] = v; } }\r\n'
                 'extern "C" { __global__ void spread(double out[], const int* cat, int n) {\r\n'
                 '  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[9 * i] = cat[i]; } }\r\n',
                 "a::b::fill<float, 64><<<2, 64>>>(out, 1.0f)", "spread<<<2, 64>>>(out_2, cat_, 128)",
                 "f64 out_2[2048]")

    def test_a_kernel_for_one_block_gets_one(self):
        self.new((KERNELS / "tree_sum.cu").read_text(), "tree_sum<true><<<1, 64, 512>>>(in, result)", "are a guess")

    def test_a_block_fits_its_tile(self):
        self.new("template <int T> __global__ void flip(int* out) {\n"
                 "  __shared__ int tile[T][T]; tile[threadIdx.y][threadIdx.x] = 1; __syncthreads();\n"
                 "  out[threadIdx.y * T + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; }\n"
                 "__global__ void mirror(int* out) {\n"
                 "  __shared__ int row[16]; row[threadIdx.x] = 1; __syncthreads();\n"
                 "  out[threadIdx.x] = row[15 - threadIdx.x]; }\n",
                 "flip<8><<<1, dim3(8, 8)>>>", "mirror<<<1, 16>>>")

    def test_a_struct_is_built_by_a_wrapper_and_the_race_is_found(self):
        self.new("struct Job { const float *in; float* out; int n, step; };\n"
                 "__global__ void __launch_bounds__(128) last(Job job) {\n"
                 "  if (threadIdx.x < job.n) job.out[threadIdx.x] = job.in[blockIdx.x]; }\n",
                 "wrapper<<<2, 128>>>(in, out, 256, 8)", status=1)
