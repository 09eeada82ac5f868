# An ordinary project that knows only glslc and glslangValidator. Each shader is rebuilt when a file that it includes changes.
cmake_minimum_required(VERSION 3.24)
project(shaders C)
find_package(Vulkan REQUIRED COMPONENTS glslc glslangValidator)

foreach(name lit.frag sky.frag mesh.vert)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name})
  add_custom_command(
    OUTPUT ${name}.spv
    COMMAND Vulkan::glslc -MD -MF ${name}.spv.d -o ${name}.spv ${source}
    DEPENDS ${source}
    DEPFILE ${name}.spv.d)
  add_custom_command(
    OUTPUT ${name}.h
    COMMAND Vulkan::glslangValidator -V --quiet --vn code --depfile ${name}.h.d -o ${name}.h ${source}
    DEPENDS ${source}
    DEPFILE ${name}.h.d)
  list(APPEND outputs ${name}.spv ${name}.h)
endforeach()

add_custom_target(shaders ALL DEPENDS ${outputs})
