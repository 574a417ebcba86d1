# cmake -DNM=nm -DOBJCOPY=objcopy -DINPUT=libthrong_c.a -DOUTPUT=renamed.a -P RenameBuiltins.cmake
#
# Rust puts its own `fmodf`, `cbrt`, `memcpy` and so on into every static library, and a linker would take those for the
# host's calls too. This copies the library with a prefix on each, so that throng and the host each keep their own.

# The archive's index is read, since GNU nm can pass over members that hold a later LLVM's bitcode.
execute_process(COMMAND ${NM} --print-armap --undefined-only ${INPUT}
    OUTPUT_FILE ${OUTPUT}.symbols ERROR_VARIABLE error RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "${NM} cannot read ${INPUT}: ${error}")
endif()

# Mach-O and 32-bit Windows put an underscore before every name.
file(STRINGS ${OUTPUT}.symbols underscored REGEX "^_throng_abi_version in ")
if(underscored)
    set(lead _)
endif()

# Names that start with an underscore are mangled, or are the compiler's helpers, which are the same everywhere.
file(STRINGS ${OUTPUT}.symbols lines
    REGEX "^${lead}[a-z][a-z0-9_]* in compiler_builtins|^(DW\\.ref\\.)?${lead}rust_eh_personality in ")
list(TRANSFORM lines REPLACE "^([^ ]+) .*" "\\1 ${lead}throng_own_\\1\n")
list(REMOVE_DUPLICATES lines)
file(WRITE ${OUTPUT}.symbols ${lines} "")

# The bitcode would keep the old names.
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${OUTPUT}.symbols --remove-section=.llvmbc --remove-section=.llvmcmd
    ${INPUT} ${OUTPUT} COMMAND_ERROR_IS_FATAL ANY)
