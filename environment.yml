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
  - draco=1.5.7
  - glm=1.0.3
  - icu=78
  - jolt-physics=5.5.0
  - libarchive=3.8
  - libboost-headers=1.90
  - libcurl=8.23
  - libdeflate=1.25 # From 1.26 the solver falls back to an old OpenJPEG.
  - libjpeg-turbo=3.2
  - libpng=1.6
  - libpq=18
  - libsqlite=3.54
  - libwebp-base=1.6
  - meshoptimizer=1.0.1
  - mimalloc=3.4
  - nlohmann_json=3.12
  - openimageio=2.5.18
  - openjpeg=2.5.4
  - openssl=3.6
  - pugixml=1.15
  - qhull=2020.2
  - simdjson=4.6
  - simdutf=8
  - tbb-devel=2023.1
  - tomlplusplus=3.3
  - utfcpp=4
  - zlib
  # Tests and benchmarks
  - gtest=1.17
  - gmock=1.17
  - rapidcheck=2023.4.13
  - nodejs=24
  - postgresql=18
  - python=3.13
  - numpy
  - scipy
  - pillow
