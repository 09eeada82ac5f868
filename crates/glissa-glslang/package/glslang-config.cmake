# Answers find_package(glslang). Set glslang_USE_STATIC_LIBS first for the static library.
get_filename_component(glissa_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/system-libraries.cmake")

foreach(glissa_name glslang SPIRV glslang-default-resource-limits)
  if(TARGET glslang::${glissa_name})
    continue()
  elseif(glslang_USE_STATIC_LIBS)
    add_library(glslang::${glissa_name} STATIC IMPORTED)
    set_target_properties(glslang::${glissa_name} PROPERTIES
      IMPORTED_LOCATION "${glissa_prefix}/lib/libglslang.a"
      INTERFACE_LINK_LIBRARIES "${glissa_system_libraries}")
  else()
    add_library(glslang::${glissa_name} SHARED IMPORTED)
    set_target_properties(glslang::${glissa_name} PROPERTIES
      IMPORTED_LOCATION "${glissa_prefix}/lib/libglslang${CMAKE_SHARED_LIBRARY_SUFFIX}")
  endif()
  set_target_properties(glslang::${glissa_name} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${glissa_prefix}/include")
endforeach()

find_program(glissa_program glissa HINTS "${glissa_prefix}/bin")
if(glissa_program AND NOT TARGET glslang::glslang-standalone)
  add_executable(glslang::glslang-standalone IMPORTED)
  set_target_properties(glslang::glslang-standalone PROPERTIES IMPORTED_LOCATION "${glissa_program}")
endif()
