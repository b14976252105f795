find_package(GTest REQUIRED)
find_package(CUDAToolkit QUIET)
include(GoogleTest)

add_library(test_support STATIC support/devices.cpp support/draw.cpp support/draw_choices.cpp
                                 support/draw_convolution.cpp support/draw_nufft.cpp support/inspection.cpp
                                 support/interpreter.cpp support/operations.cpp support/ordering.cpp
                                 support/pretend.cpp support/relay.cpp support/seeds.cpp)
# These take the public names of enumerations that the library has too.
set_source_files_properties(support/draw.cpp support/draw_convolution.cpp PROPERTIES UNITY_GROUP public)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC loomfft_check GTest::gmock_main)
# The interpreter must round as written.
target_compile_options(test_support PUBLIC -ffp-contract=off $<$<CONFIG:Release>:-O1>)

# loomfft_add_test(NAME SOURCES...) makes a GoogleTest program. Its tests that use an NVIDIA GPU run one at a time, since
# some of them fill or measure its memory.
function(loomfft_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "-*Cuda*:*cuda*"
                       PROPERTIES LABELS ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "*Cuda*:*cuda*"
                       PROPERTIES RUN_SERIAL ON)
endfunction()

loomfft_add_test(library_test
  accuracy_test.cpp algebra_test.cpp api_convolution_test.cpp api_formats_test.cpp api_fused_test.cpp api_test.cpp
  chain_test.cpp core_test.cpp cpu_test.cpp differential_test.cpp fusion_test.cpp ir_test.cpp leak_test.cpp
  planner_test.cpp rader_test.cpp source_test.cpp storage_test.cpp
  store/export_test.cpp store/folder_test.cpp store/tuning_test.cpp)
target_compile_definitions(library_test PRIVATE LOOMFFT_CXX="${CMAKE_CXX_COMPILER}"
                                                LOOMFFT_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/store/version1")
if(CUDAToolkit_FOUND)
  target_sources(library_test PRIVATE cuda_test.cpp)
  target_include_directories(library_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

foreach(folder collectives expressions faults fuzz hip metal mpi nufft opencl vulkan conformance)
  add_subdirectory(${folder})
endforeach()
