# A toolchain file for the sanitizers and the fuzzer. Clang compiles instrumented code in a third of
# GCC's time. The first of each that is installed; tools/install-packages chooses in the same order.
find_program(CMAKE_C_COMPILER NAMES clang-22 clang-19 clang REQUIRED)
find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++-19 clang++ REQUIRED)

# Warnings are for GCC and clang-tidy to give. Without a stamp, ccache can keep a precompiled header.
set(CMAKE_CXX_FLAGS_INIT "-w -Xclang -fno-pch-timestamp")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
