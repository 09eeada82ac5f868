# For add_subdirectory, in the place of SPIRV-Tools' checkout. It needs Cargo, and the rest of glissa's checkout.
cmake_minimum_required(VERSION 3.20)
project(spirv-tools LANGUAGES C)

# This folder may be reached through a link.
file(REAL_PATH ${CMAKE_CURRENT_SOURCE_DIR} crate)
include(${crate}/../glissa-glslang/package/cargo-library.cmake)
glissa_cargo_library(glissa_spirv_tools HEADERS include EXPORTS glissa_spv_*
  TARGETS SPIRV-Tools SPIRV-Tools-static SPIRV-Tools-opt)
