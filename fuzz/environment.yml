# libFuzzer, the sanitizers' runtimes and a symbolizer, for the clang of the main environment. ./dev fuzz installs them.
name: meshsmith-fuzz
channels:
  - conda-forge
dependencies:
  - compiler-rt22=22.1.0
  - llvm-tools-22=22.1.0
