# Files, child processes and the log.
find_package(Threads REQUIRED GLOBAL)
meshsmith_module(os USES base LIBRARIES Threads::Threads)

# Apart from the rest, so that a program that embeds the library needs no libcurl.
if(MESHSMITH_PROGRAMS OR MESHSMITH_TESTS)
    find_package(CURL REQUIRED GLOBAL)
    meshsmith_module(os/http USES os LIBRARIES CURL::libcurl)
endif()
