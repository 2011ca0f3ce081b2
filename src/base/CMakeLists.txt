# utfcpp is only headers, and comes without a CMake package.
find_path(MESHSMITH_UTFCPP_INCLUDE utf8/checked.h REQUIRED)

meshsmith_module(base LIBRARIES OpenSSL::Crypto simdjson::simdjson simdutf::simdutf TBB::tbb)
target_include_directories(meshsmith_base SYSTEM PRIVATE ${MESHSMITH_UTFCPP_INCLUDE})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS MESHSMITH_VERSION="${PROJECT_VERSION}")
