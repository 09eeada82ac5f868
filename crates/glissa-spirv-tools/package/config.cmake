# Answers find_package(SPIRV-Tools) and find_package(SPIRV-Tools-opt).
# Set SPIRV-Tools_USE_STATIC_LIBS first for the static library.
include("${CMAKE_CURRENT_LIST_DIR}/import-libraries.cmake")
glissa_import_libraries(glissa_spirv_tools SPIRV-Tools "${SPIRV-Tools_USE_STATIC_LIBS}" SPIRV-Tools SPIRV-Tools-opt)
glissa_import_libraries(glissa_spirv_tools SPIRV-Tools ON SPIRV-Tools-static)
