# Links libshaderc and SPIRV-Tools as engines do. SHADERC names a folder to add; without it, the packages are looked for.
cmake_minimum_required(VERSION 3.24)
project(engine C CXX)

if(SHADERC)
  add_subdirectory(${SHADERC} shaderc EXCLUDE_FROM_ALL)
  add_executable(compiler ../client.c)
  target_link_libraries(compiler PRIVATE SPIRV-Tools shaderc)
else()
  find_package(SPIRV-Tools-opt CONFIG REQUIRED)
endif()
add_executable(tools ../../../glissa-spirv-tools/tests/client.cpp)
target_link_libraries(tools PRIVATE SPIRV-Tools-opt)
