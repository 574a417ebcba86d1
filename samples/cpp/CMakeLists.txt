cmake_minimum_required(VERSION 3.21)
project(throng_cpp_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_STANDARD 11)
add_compile_options($<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-Wall\;-Wextra\;-Werror>)

find_package(throng REQUIRED)
find_package(TBB REQUIRED)

# The frame on oneTBB, with the host's allocator and profiler.
add_executable(on_tbb on_tbb.cpp)
target_link_libraries(on_tbb PRIVATE throng::static TBB::tbb)

# The rest of the API, from C, each part checked.
add_executable(tour tour.c)
target_link_libraries(tour PRIVATE throng::shared $<$<BOOL:${UNIX}>:m>)

# A hand-written kernel, and the conformance suite.
add_executable(own_kernel own_kernel.c)
target_compile_options(own_kernel PRIVATE $<$<NOT:$<C_COMPILER_ID:MSVC>>:-ffp-contract=off>)
target_link_libraries(own_kernel PRIVATE throng::shared $<$<BOOL:${UNIX}>:m>)
