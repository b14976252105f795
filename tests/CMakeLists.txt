find_package(GTest REQUIRED)
find_package(CUDAToolkit QUIET)

add_executable(library_test
  support/devices.cpp support/draw.cpp support/interpreter.cpp support/pretend.cpp
  accuracy_test.cpp algebra_test.cpp api_test.cpp core_test.cpp cpu_test.cpp ir_test.cpp leak_test.cpp
  pitfalls_test.cpp planner_test.cpp property_test.cpp source_test.cpp wide_test.cpp)
target_include_directories(library_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(library_test PRIVATE loomfft_check GTest::gmock_main)
# The interpreter must round as written.
target_compile_options(library_test PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O1>)
set_source_files_properties(source_test.cpp PROPERTIES COMPILE_DEFINITIONS LOOMFFT_CXX="${CMAKE_CXX_COMPILER}")
if(CUDAToolkit_FOUND)
  target_sources(library_test PRIVATE cuda_test.cpp)
  target_include_directories(library_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# Tests that use a GPU run one at a time, since some of them fill or measure its memory.
include(GoogleTest)
gtest_discover_tests(library_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "-*Cuda*:*cuda*")
gtest_discover_tests(library_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "*Cuda*:*cuda*"
                     PROPERTIES RUN_SERIAL ON)
