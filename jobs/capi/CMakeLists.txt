# Builds the libraries with cargo, for the C compiler's target, and installs them with the headers and a CMake package.
cmake_minimum_required(VERSION 3.21)
# In a checkout the version is the workspace's.
file(STRINGS Cargo.toml version_line REGEX "^version(\\.workspace)? = " LIMIT_COUNT 1)
if(version_line MATCHES workspace)
    file(STRINGS ../../Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
endif()
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(throng VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(THRONG_RUST_TARGET "" CACHE STRING "Rust's name for the target, or its .json file. Empty follows the C compiler")
set(THRONG_TARGET_CPU "" CACHE STRING "The CPU to compile for, such as znver2 or cortex-a57")
option(THRONG_STD "Use Rust's standard library. Without it, the host defines the throng_host_* functions" ON)
option(THRONG_BUILD_STD "Compile Rust's own libraries from source, for a target that has none installed" OFF)
set(THRONG_CARGO_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(THRONG_CARGO_TARGET_DIR ${CMAKE_CURRENT_BINARY_DIR}/cargo CACHE PATH "Where cargo builds")
set(THRONG_CARGO_ARGUMENTS --package throng-capi --lib CACHE STRING "What cargo builds")

include(cmake/RustTarget.cmake)
include(cmake/Cargo.cmake)

set(static_library ${CMAKE_STATIC_LIBRARY_PREFIX}throng_c${CMAKE_STATIC_LIBRARY_SUFFIX})
if(NOT THRONG_STD)
    set(shared_library "")
elseif(MINGW)
    set(shared_library throng_c.dll)
    set(import_library libthrong_c.dll.a)
elseif(WIN32)
    set(shared_library throng_c.dll)
    set(import_library throng_c.dll.lib)
else()
    set(shared_library ${CMAKE_SHARED_LIBRARY_PREFIX}throng_c${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()

set(own_library ${CMAKE_CURRENT_BINARY_DIR}/${static_library})
if(WIN32 OR APPLE)
    # There Rust defines no maths function that the system has.
    set(finish -E copy_if_different ${cargo_output}/${static_library} ${own_library})
else()
    foreach(tool NM OBJCOPY)
        if(NOT CMAKE_${tool})
            message(FATAL_ERROR "The toolchain has no ${tool}. Set CMAKE_${tool}; LLVM's reads every target's files.")
        endif()
    endforeach()
    set(finish -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DINPUT=${cargo_output}/${static_library} -DOUTPUT=${own_library}
        -P cmake/RenameBuiltins.cmake)
endif()

add_custom_target(throng_libraries ALL
    COMMAND ${cargo_command}
    COMMAND ${CMAKE_COMMAND} ${finish}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    USES_TERMINAL VERBATIM)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/throng)
configure_package_config_file(cmake/throngConfig.cmake.in throngConfig.cmake
    INSTALL_DESTINATION ${package_folder}
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(throngConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${own_library} TYPE LIB)
foreach(library ${shared_library} ${import_library})
    install(FILES ${cargo_output}/${library} TYPE LIB)
endforeach()
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/throngConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/throngConfigVersion.cmake
    DESTINATION ${package_folder})
