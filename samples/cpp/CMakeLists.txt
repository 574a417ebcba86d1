cmake_minimum_required(VERSION 3.21)
project(throng_cpp_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_STANDARD 11)
add_compile_options($<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-Wall\;-Wextra\;-Werror\;-ffp-contract=off>)
link_libraries($<$<BOOL:${UNIX}>:m>)

find_package(throng REQUIRED)
find_package(Threads REQUIRED)
find_package(TBB QUIET)

if(throng_STD)
    set(library throng::shared)
    set(static_library throng::static)
else()
    add_library(host OBJECT host.cpp)
    target_link_libraries(host PUBLIC throng::static)
    set(library host)
    set(static_library host)
endif()

# The frame on the host's threads.
add_executable(on_threads on_threads.cpp)
target_link_libraries(on_threads PRIVATE ${static_library} Threads::Threads)

# The frame on oneTBB, with the host's allocator and profiler.
if(TBB_FOUND)
    add_executable(on_tbb on_tbb.cpp)
    target_link_libraries(on_tbb PRIVATE ${static_library} TBB::tbb)
else()
    message(STATUS "oneTBB was not found, so on_tbb is left out")
endif()

# The rest of the API, from C, each part checked. It uses throng's own threads.
if(throng_STD)
    add_executable(tour tour.c)
    target_link_libraries(tour PRIVATE throng::shared)
endif()

# A kernel in intrinsics, and the checks that prove a port.
foreach(example own_kernel port_check)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE ${library})
endforeach()
