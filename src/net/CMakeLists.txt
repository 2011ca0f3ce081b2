find_package(CURL REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
# Boost's headers come without a CMake package.
find_path(MESHSMITH_BOOST_INCLUDE boost/beast.hpp REQUIRED)

meshsmith_module(net
    SOURCES client.cpp connection.cpp http.cpp listener.cpp log.cpp metrics.cpp pool.cpp refusals.cpp
        request_reader.cpp routing.cpp server.cpp service.cpp upload.cpp wire.cpp
    USES files
    LIBRARIES CURL::libcurl Threads::Threads)
# A request has this many coroutines under way at once, and Asio keeps only two frames for reuse unless it is told.
target_compile_definitions(meshsmith_net PRIVATE BOOST_ASIO_RECYCLING_ALLOCATOR_CACHE_SIZE=8)
target_include_directories(meshsmith_net SYSTEM PRIVATE ${MESHSMITH_BOOST_INCLUDE})
