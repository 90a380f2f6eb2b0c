# The conda package, for rattler-build; scripts/package builds it, and makes the archive from it.
package:
  name: dogcat
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCUDAToolkit_ROOT="$PREFIX" -DDOGCAT_BUILD_TESTS=OFF
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
    - git
  host:
    - cli11 >=2.1,<2.5
    - fmt >=8.1,<11
    - nlohmann_json >=3.10
    - cuda-version >=12,<13
    - cuda-cudart-dev
    - cuda-nvrtc-dev
  # Only their headers are used, and the C++ library is linked in.
  ignore_run_exports:
    from_package:
      - ${{ compiler('cxx') }}
      - cli11
      - fmt
      - cuda-version
      - cuda-cudart-dev
      - cuda-nvrtc-dev
  run:
    # The solver takes the newest that the driver allows.
    - cuda-version >=12,<14
    - cuda-nvrtc
    - cuda-nvdisasm
    - cuda-cccl
    # For whole .cu files. Without its ptxas, a driver older than NVRTC would be left to assemble them, and refuse.
    - cuda-nvcc-impl

tests:
  - script:
      - dogcat check ordering/counter-gpu-ptx --brief
      - dogcat run idioms/work-stealing-broken --device cpu --iterations 1k
      - dogcat show ordering/counter-gpu-atomic_ref --sass --arch sm_90 | grep 'are intact'

about:
  summary: A GPU memory-model litmus harness
  description: >-
    Checks what a racing access may return under the PTX memory model, counts what it does return on a GPU, and fails
    when the two disagree.
  license: MIT
  license_file: LICENSE
