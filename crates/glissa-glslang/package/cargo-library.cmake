# Builds one of the C libraries with Cargo, for the CMakeLists.txt of its crate.
find_program(GLISSA_CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED)
set(GLISSA_RUST_TARGET "" CACHE STRING "Rust's name for the system, when cross-compiling")
set(GLISSA_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(GLISSA_TARGET_DIR ${CMAKE_CURRENT_BINARY_DIR}/cargo CACHE PATH "Where Cargo builds")
if(CMAKE_CROSSCOMPILING AND NOT GLISSA_RUST_TARGET)
  message(FATAL_ERROR "Set GLISSA_RUST_TARGET, as in aarch64-linux-android")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/system-libraries.cmake)

# Each of TARGETS links the static library, which exports the symbols that match EXPORTS.
function(glissa_cargo_library crate)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADERS "EXPORTS;TARGETS")
  file(REAL_PATH Cargo.toml manifest BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  file(REAL_PATH ${arg_HEADERS} headers BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "^dev$" debug folder ${GLISSA_PROFILE})
  cmake_path(APPEND GLISSA_TARGET_DIR ${GLISSA_RUST_TARGET} ${folder}
    ${CMAKE_STATIC_LIBRARY_PREFIX}${crate}${CMAKE_STATIC_LIBRARY_SUFFIX} OUTPUT_VARIABLE archive)
  add_custom_target(${crate}-cargo
    COMMAND ${GLISSA_CARGO} rustc --lib --crate-type staticlib --profile ${GLISSA_PROFILE} --manifest-path ${manifest}
      --target-dir ${GLISSA_TARGET_DIR} $<$<BOOL:${GLISSA_RUST_TARGET}>:--target=${GLISSA_RUST_TARGET}>
    BYPRODUCTS ${archive}
    COMMAND_EXPAND_LISTS VERBATIM)

  if(NOT WIN32)
    set(from_cargo ${archive})
    set(archive ${CMAKE_CURRENT_BINARY_DIR}/lib${crate}.a)
    set(system $<IF:$<BOOL:${APPLE}>,Darwin,${CMAKE_SYSTEM_NAME}>)
    add_custom_command(OUTPUT ${archive}
      COMMAND ${CMAKE_COMMAND} -E env SYSTEM=${system} CC=${CMAKE_C_COMPILER} LD=${CMAKE_LINKER} OBJCOPY=${CMAKE_OBJCOPY}
        AR=${CMAKE_AR} sh ${CMAKE_CURRENT_SOURCE_DIR}/export-only.sh ${from_cargo} ${archive} ${arg_EXPORTS}
      DEPENDS ${crate}-cargo ${from_cargo}
      VERBATIM)
  endif()
  add_custom_target(${crate}-archive DEPENDS ${crate}-cargo ${archive})

  # Projects set the properties of these targets, so each is a library, of one empty file.
  file(CONFIGURE OUTPUT empty.c CONTENT "typedef int glissa_empty;\n")
  foreach(name ${arg_TARGETS})
    add_library(${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
    add_dependencies(${name} ${crate}-archive)
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
    target_link_libraries(${name} INTERFACE ${archive} ${glissa_system_libraries})
  endforeach()
endfunction()
