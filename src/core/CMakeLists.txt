meshsmith_module(core
    SOURCES base64.cpp findings.cpp hash.cpp json.cpp json_view.cpp parallel.cpp random.cpp text.cpp version.cpp
    LIBRARIES OpenSSL::Crypto simdjson::simdjson TBB::tbb)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS MESHSMITH_VERSION="${PROJECT_VERSION}")
