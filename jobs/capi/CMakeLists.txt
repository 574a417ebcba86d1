# Builds the libraries with cargo, and installs them with the header and a CMake package.
cmake_minimum_required(VERSION 3.21)
file(STRINGS ../../Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(throng VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(CARGO cargo REQUIRED)
set(THRONG_CARGO_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(THRONG_CARGO_TARGET_DIR ${CMAKE_CURRENT_BINARY_DIR}/cargo CACHE PATH "Where cargo builds")
set(THRONG_CARGO_ARGUMENTS --package throng-capi --lib CACHE STRING "What cargo builds")

string(REGEX REPLACE "^dev$" debug profile_folder ${THRONG_CARGO_PROFILE})
set(built ${THRONG_CARGO_TARGET_DIR}/${profile_folder})
set(static_library ${CMAKE_STATIC_LIBRARY_PREFIX}throng_c${CMAKE_STATIC_LIBRARY_SUFFIX})
set(shared_library ${CMAKE_SHARED_LIBRARY_PREFIX}throng_c${CMAKE_SHARED_LIBRARY_SUFFIX})

add_custom_target(throng_libraries ALL
    COMMAND ${CARGO} build ${THRONG_CARGO_ARGUMENTS} --profile ${THRONG_CARGO_PROFILE} --target-dir ${THRONG_CARGO_TARGET_DIR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    USES_TERMINAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/throng)
configure_package_config_file(cmake/throngConfig.cmake.in throngConfig.cmake
    INSTALL_DESTINATION ${package_folder}
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(throngConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(FILES include/throng.h TYPE INCLUDE)
install(FILES ${built}/${static_library} ${built}/${shared_library} TYPE LIB)
install(FILES ${built}/${shared_library}.lib TYPE LIB OPTIONAL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/throngConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/throngConfigVersion.cmake
    DESTINATION ${package_folder})
