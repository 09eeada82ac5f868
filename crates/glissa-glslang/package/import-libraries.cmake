# What the installed packages share. This file lies in PREFIX/lib/cmake/PACKAGE.
get_filename_component(glissa_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/system-libraries.cmake")

# Makes each of the targets that follow stand for one library. `name` is that of its installed files.
function(glissa_import_libraries crate name is_static)
  set(lib "${glissa_prefix}/lib")
  if(is_static AND WIN32)
    set(location "${lib}/${CMAKE_STATIC_LIBRARY_PREFIX}${name}-static${CMAKE_STATIC_LIBRARY_SUFFIX}")
  elseif(is_static)
    set(location "${lib}/lib${name}.a")
  elseif(WIN32)
    set(location "${glissa_prefix}/bin/${crate}.dll")
  else()
    set(location "${lib}/lib${name}${CMAKE_SHARED_LIBRARY_SUFFIX}")
  endif()

  foreach(target ${ARGN})
    if(TARGET ${target})
      continue()
    elseif(is_static)
      add_library(${target} STATIC IMPORTED)
      set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${glissa_system_libraries}")
    else()
      add_library(${target} SHARED IMPORTED)
    endif()
    if(WIN32 AND NOT is_static)
      set_target_properties(${target} PROPERTIES
        IMPORTED_IMPLIB "${lib}/${CMAKE_IMPORT_LIBRARY_PREFIX}${name}${CMAKE_IMPORT_LIBRARY_SUFFIX}")
    endif()
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${location}"
      INTERFACE_INCLUDE_DIRECTORIES "${glissa_prefix}/include")
  endforeach()
endfunction()
