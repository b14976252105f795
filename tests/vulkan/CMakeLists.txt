if(NOT TARGET loomfft_vulkan_tools)
  return()
endif()

# Gives any test validated devices, through vulkan/validated.hpp.
add_library(vulkan_test_support STATIC application.cpp)
target_link_libraries(vulkan_test_support PUBLIC test_support loomfft_vulkan_tools)

# The tests share a process, and so the compiled kernels.
add_executable(vulkan_test drivers_test.cpp failures_test.cpp launches_test.cpp)
target_link_libraries(vulkan_test PRIVATE vulkan_test_support)
add_test(NAME vulkan COMMAND vulkan_test)
if(LOOMFFT_WERROR)
  set_tests_properties(vulkan PROPERTIES ENVIRONMENT LOOMFFT_WERROR=ON FAIL_REGULAR_EXPRESSION SKIPPED)
endif()
