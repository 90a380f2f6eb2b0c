# glibc 2.28 is that of RHEL 8, the oldest system that CUDA 13 supports.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
cxx_compiler: [gxx]
cxx_compiler_version: ["13"]
