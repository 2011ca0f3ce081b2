# CoACD, for the benchmarks alone. It brings OpenVDB and Boost, so it is kept out of the main environment.
name: meshsmith-peers
channels:
  - conda-forge
dependencies:
  - coacd=1.0.14
  - libcoacd=1.0.14
