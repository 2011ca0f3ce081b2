# Everything that builds, checks and tests meshsmith. ./dev installs it.
name: meshsmith
channels:
  - conda-forge
dependencies:
  # Toolchain
  - gxx=15.3
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config
  # Linters. clang-tidy finds its own headers only with clang-22 installed.
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - ruff
  - mypy
  - shellcheck
  # Libraries
  - cli11=2.7
  - glm=1.0.3
  - libdeflate=1.25
  - meshoptimizer=1.0.1
  - mimalloc
  - openssl=3.6
  - qhull=2020.2
  - simdjson=4.6
  - tbb-devel=2023.1
  # Tests and benchmarks
  - gtest=1.17
  - gmock=1.17
  - rapidcheck=2023.4.13
  - nodejs=24
  - python=3.13
  - numpy
  - scipy
