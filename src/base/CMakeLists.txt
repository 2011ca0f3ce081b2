meshsmith_module(base LIBRARIES OpenSSL::Crypto simdjson::simdjson simdutf::simdutf TBB::tbb)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS MESHSMITH_VERSION="${PROJECT_VERSION}")
