# What Rust's standard library needs, when it is linked statically.
if(WIN32)
  set(glissa_system_libraries ntdll userenv ws2_32)
else()
  find_package(Threads REQUIRED)
  set(glissa_system_libraries ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()
