# Sets `rust_host` and `rust_target`, or stops with the reason why there is no target.

# A toolchain file may confine searches to the target's root.
find_program(CARGO cargo REQUIRED NO_CMAKE_FIND_ROOT_PATH)
get_filename_component(cargo_folder ${CARGO} DIRECTORY)
find_program(RUSTC rustc HINTS ${cargo_folder} REQUIRED NO_CMAKE_FIND_ROOT_PATH)

function(ask_rustc answer)
    execute_process(COMMAND ${RUSTC} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE error RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "rustc cannot build for this target. Check THRONG_RUST_TARGET.\n${error}")
    endif()
    file(TO_CMAKE_PATH "${output}" output)
    set(${answer} "${output}" PARENT_SCOPE)
endfunction()

# The compiler knows better than CMAKE_SYSTEM_PROCESSOR, which a flag such as -m32 does not change.
function(target_of_c_compiler answer)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(probe ${CMAKE_CURRENT_BINARY_DIR}/target_probe)
    try_compile(compiled ${probe} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/target.c COPY_FILE ${probe}.bin)
    if(compiled)
        file(STRINGS ${probe}.bin found REGEX "rust-target\\[.*\\]")
        string(REGEX MATCHALL "rust-target\\[[^]]*\\]" found "${found}")
        list(REMOVE_DUPLICATES found)
        list(TRANSFORM found REPLACE "rust-target\\[(.*)\\]" "\\1")
    else()
        set(found "?")
    endif()
    set(${answer} "${found}" PARENT_SCOPE)
endfunction()

ask_rustc(rust_host --print host-tuple)
ask_rustc(rust_sysroot --print sysroot)

set(rust_target "${THRONG_RUST_TARGET}")
if(NOT rust_target)
    target_of_c_compiler(rust_target)
    if(rust_target MATCHES ";")
        message(FATAL_ERROR "The C compiler builds for several targets (${rust_target}). Build for each on its own.")
    elseif(rust_target MATCHES "\\?" AND CMAKE_CROSSCOMPILING)
        message(FATAL_ERROR "No Rust target is known for ${CMAKE_C_COMPILER} (${CMAKE_SYSTEM_NAME}, "
            "${CMAKE_SYSTEM_PROCESSOR}). Set THRONG_RUST_TARGET to one of `rustc --print target-list` or to a target's "
            ".json file. A console also needs THRONG_STD=OFF and THRONG_BUILD_STD=ON.")
    elseif(rust_target MATCHES "\\?")
        set(rust_target ${rust_host})
    endif()
endif()
message(STATUS "Rust target: ${rust_target}")

if(THRONG_BUILD_STD)
    if(NOT EXISTS ${rust_sysroot}/lib/rustlib/src/rust/library)
        message(FATAL_ERROR "THRONG_BUILD_STD needs Rust's source. Run `rustup component add rust-src`.")
    endif()
elseif(rust_target MATCHES "\\.json$")
    message(FATAL_ERROR "A target from a .json file needs THRONG_BUILD_STD=ON.")
else()
    ask_rustc(target_libraries --print target-libdir --target ${rust_target})
    file(GLOB core ${target_libraries}/libcore-*.rlib)
    file(GLOB std ${target_libraries}/libstd-*.rlib)
    if(NOT core)
        message(FATAL_ERROR "Rust's libraries for ${rust_target} are not installed. "
            "Run `rustup target add ${rust_target}`, or set THRONG_BUILD_STD=ON.")
    elseif(THRONG_STD AND NOT std)
        message(FATAL_ERROR "Rust has no standard library for ${rust_target}. Set THRONG_STD=OFF.")
    endif()
endif()
