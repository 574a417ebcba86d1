# cmake -DNM=nm -DOBJCOPY=objcopy -DINPUT=libthrong_c.a -DOUTPUT=renamed.a -P RenameBuiltins.cmake
#
# Rust puts its own `fmodf`, `cbrt` and so on into every static library, and a linker would take those for the host's
# calls too. This copies the library with a prefix on each, so that throng and the host each keep their own.

# The archive's index is read, since GNU nm can pass over members that hold a later LLVM's bitcode.
execute_process(COMMAND ${NM} --print-armap --undefined-only ${INPUT}
    OUTPUT_FILE ${OUTPUT}.symbols ERROR_VARIABLE error RESULT_VARIABLE failed)
file(STRINGS ${OUTPUT}.symbols indexed REGEX "^throng_abi_version in ")
if(failed OR NOT indexed)
    message(FATAL_ERROR "${NM} cannot read the index of ${INPUT}: ${error}")
endif()

# Names that start with an underscore are mangled, or are the compiler's helpers, which are the same everywhere.
file(STRINGS ${OUTPUT}.symbols lines REGEX "^[a-z][a-z0-9_]* in compiler_builtins|^(DW\\.ref\\.)?rust_eh_personality in ")
list(TRANSFORM lines REPLACE "^([^ ]+) .*" "\\1 throng_own_\\1\n")
list(REMOVE_DUPLICATES lines)

# Every host has these, and its own are faster. Hiding Rust's leaves the host's to answer throng's calls too.
set(hosts_own memcpy memmove memset memcmp)
list(JOIN hosts_own | any_of_them)
list(FILTER lines EXCLUDE REGEX "^(${any_of_them}) ")
list(TRANSFORM hosts_own PREPEND --localize-symbol=)
file(WRITE ${OUTPUT}.symbols ${lines} "")

# The bitcode would keep the old names.
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${OUTPUT}.symbols ${hosts_own} --remove-section=.llvmbc --remove-section=.llvmcmd
    ${INPUT} ${OUTPUT} COMMAND_ERROR_IS_FATAL ANY)
