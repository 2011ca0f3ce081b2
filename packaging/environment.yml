# What `./dev package` runs.
name: meshsmith-packaging
channels:
  - conda-forge
dependencies:
  - rattler-build=0.63
