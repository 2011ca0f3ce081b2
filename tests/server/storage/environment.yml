# The object store that the tests of buckets run against. ./dev installs it.
name: meshsmith-seaweedfs
channels:
  - conda-forge
dependencies:
  - seaweedfs=4.18
