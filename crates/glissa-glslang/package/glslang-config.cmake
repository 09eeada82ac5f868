# Answers find_package(glslang). Set glslang_USE_STATIC_LIBS first for the static library.
include("${CMAKE_CURRENT_LIST_DIR}/import-libraries.cmake")
glissa_import_libraries(glissa_glslang glslang "${glslang_USE_STATIC_LIBS}"
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)

find_program(glissa_program glissa HINTS "${glissa_prefix}/bin")
if(glissa_program AND NOT TARGET glslang::glslang-standalone)
  add_executable(glslang::glslang-standalone IMPORTED)
  set_target_properties(glslang::glslang-standalone PROPERTIES IMPORTED_LOCATION "${glissa_program}")
endif()
