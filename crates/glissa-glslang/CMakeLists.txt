# For add_subdirectory, in the place of glslang's checkout. It needs Cargo.
cmake_minimum_required(VERSION 3.20)
project(glslang VERSION 16.6.0 LANGUAGES C)

include(package/cargo-library.cmake)
set(names glslang SPIRV glslang-default-resource-limits)
glissa_cargo_library(glissa_glslang HEADERS . EXPORTS glslang_* glissa_* TARGETS ${names})
foreach(name ${names})
  add_library(glslang::${name} ALIAS ${name})
endforeach()
