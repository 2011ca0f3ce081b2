# Files, child processes and the log.
find_package(Threads REQUIRED GLOBAL)
meshsmith_module(os USES base LIBRARIES Threads::Threads)

# Apart from the rest, so that a program that embeds the library needs no libcurl.
if(MESHSMITH_PROGRAMS OR MESHSMITH_TESTS)
    find_package(CURL REQUIRED GLOBAL)
    meshsmith_module(os/http USES os LIBRARIES CURL::libcurl)
    # Boost's headers come without a CMake package.
    find_path(MESHSMITH_BOOST_INCLUDE boost/beast.hpp REQUIRED)
    target_include_directories(meshsmith_os_http SYSTEM PRIVATE ${MESHSMITH_BOOST_INCLUDE})
endif()
