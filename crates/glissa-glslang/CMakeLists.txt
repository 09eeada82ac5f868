# For add_subdirectory, in the place of glslang's checkout. It needs Cargo.
cmake_minimum_required(VERSION 3.20)
project(glslang VERSION 16.6.0 LANGUAGES C)

find_program(GLISSA_CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED)
set(GLISSA_RUST_TARGET "" CACHE STRING "Rust's name for the system, when cross-compiling")
set(GLISSA_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(GLISSA_TARGET_DIR ${CMAKE_CURRENT_BINARY_DIR}/cargo CACHE PATH "Where Cargo builds")
if(CMAKE_CROSSCOMPILING AND NOT GLISSA_RUST_TARGET)
  message(FATAL_ERROR "Set GLISSA_RUST_TARGET, as in aarch64-linux-android")
endif()

file(REAL_PATH Cargo.toml manifest BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
string(REGEX REPLACE "^dev$" debug folder ${GLISSA_PROFILE})
cmake_path(APPEND GLISSA_TARGET_DIR ${GLISSA_RUST_TARGET} ${folder}
  ${CMAKE_STATIC_LIBRARY_PREFIX}glissa_glslang${CMAKE_STATIC_LIBRARY_SUFFIX} OUTPUT_VARIABLE archive)
add_custom_target(glissa-cargo
  COMMAND ${GLISSA_CARGO} rustc --lib --crate-type staticlib --profile ${GLISSA_PROFILE} --manifest-path ${manifest}
    --target-dir ${GLISSA_TARGET_DIR} $<$<BOOL:${GLISSA_RUST_TARGET}>:--target=${GLISSA_RUST_TARGET}>
  BYPRODUCTS ${archive}
  COMMAND_EXPAND_LISTS VERBATIM)

if(NOT WIN32)
  set(from_cargo ${archive})
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/libglissa.a)
  set(system $<IF:$<BOOL:${APPLE}>,Darwin,${CMAKE_SYSTEM_NAME}>)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E env SYSTEM=${system} CC=${CMAKE_C_COMPILER} LD=${CMAKE_LINKER} OBJCOPY=${CMAKE_OBJCOPY}
      AR=${CMAKE_AR} sh ${CMAKE_CURRENT_SOURCE_DIR}/export-only.sh ${from_cargo} ${archive} glslang_* glissa_*
    DEPENDS glissa-cargo ${from_cargo}
    VERBATIM)
endif()
add_custom_target(glissa-archive DEPENDS glissa-cargo ${archive})

include(package/system-libraries.cmake)
# Projects set the properties of these targets, so each is a library, of one empty file.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int glissa_empty;\n")
foreach(name glslang SPIRV glslang-default-resource-limits)
  add_library(${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  add_library(glslang::${name} ALIAS ${name})
  add_dependencies(${name} glissa-archive)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(${name} INTERFACE ${archive} ${glissa_system_libraries})
endforeach()
