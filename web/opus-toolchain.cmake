# Builds libopus for wasm32-unknown-unknown, with wasi-libc's headers and none of its code. web/src/c_library.rs has the
# few functions that it calls.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_FLAGS "--target=wasm32-unknown-unknown -isystem /usr/include/wasm32-wasi -D__wasi__" CACHE STRING "" FORCE)
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
# Each would need a C library's way of reporting a fault.
foreach(option OPUS_HARDENING OPUS_STACK_PROTECTOR OPUS_FORTIFY_SOURCE)
    set(${option} OFF CACHE BOOL "" FORCE)
endforeach()
set(OPUS_DISABLE_INTRINSICS ON CACHE BOOL "" FORCE)
