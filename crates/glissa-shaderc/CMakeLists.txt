# For add_subdirectory, in the place of shaderc's checkout. It needs Cargo, and the rest of glissa's checkout.
cmake_minimum_required(VERSION 3.20)
project(shaderc LANGUAGES C)

# This folder may be reached through a link.
file(REAL_PATH ${CMAKE_CURRENT_SOURCE_DIR} crate)
include(${crate}/../glissa-glslang/package/cargo-library.cmake)
glissa_cargo_library(glissa_shaderc HEADERS include EXPORTS shaderc_* TARGETS shaderc shaderc_combined shaderc_shared)

# shaderc's checkout brings these along, and projects link them without adding them.
if(NOT TARGET SPIRV-Tools)
  add_subdirectory(${crate}/../glissa-spirv-tools spirv-tools EXCLUDE_FROM_ALL)
endif()
if(NOT TARGET glslang)
  add_subdirectory(${crate}/../glissa-glslang glslang EXCLUDE_FROM_ALL)
endif()
