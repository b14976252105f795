# What must hold on every back end. Each device's tests share a process, and so the compiled kernels.
add_executable(conformance_test algorithms_test.cpp arguments_test.cpp chains_test.cpp every_device.cpp
                                fft_header_test.cpp functions_test.cpp fusion_pitfalls_test.cpp nufft_test.cpp
                                pitfalls_test.cpp primitives_test.cpp real_pitfalls_test.cpp reals_test.cpp
                                stored_plans_test.cpp threads_test.cpp wide_test.cpp)
target_link_libraries(conformance_test PRIVATE expression_support toolchain $<TARGET_NAME_IF_EXISTS:metal_shim>)
target_compile_definitions(conformance_test PRIVATE $<$<TARGET_EXISTS:metal_shim>:LOOMFFT_HAS_METAL_SHIM>)
set_source_files_properties(fusion_pitfalls_test.cpp pitfalls_test.cpp real_pitfalls_test.cpp PROPERTIES UNITY_GROUP public)

function(add_conformance_test name filter)
  add_test(NAME conformance_${name} COMMAND conformance_test --gtest_filter=${filter})
  set_tests_properties(conformance_${name} PROPERTIES TIMEOUT 3000 COST 100)
endfunction()

add_conformance_test(host On/*:Emit.*)
add_conformance_test(headers In/*)
foreach(device cuda hip vulkan)
  add_conformance_test(${device} Gpu/*/${device})
endforeach()

# The further arguments are patterns of the cases that this device runs only in the long tests.
function(add_split_test device)
  list(JOIN ARGN /${device}: filter)
  add_conformance_test(${device} Gpu/*/${device}-${filter}/${device})
  add_conformance_test(${device}_large ${filter}/${device})
  set_tests_properties(conformance_${device}_large PROPERTIES LABELS long)
endfunction()

# These try the planner more than a back end.
set(large *BothSides* *LengthsFrom2To21* *SmallVolumes*)
add_split_test(metal ${large})
add_split_test(opencl ${large})
add_split_test(vulkan_descriptors *Pitfalls*) # its kernels are Vulkan's, but for how they reach their buffers
add_conformance_test(wide Large/*)
add_conformance_test(chains_streams Waiting/*/cuda:Waiting/*/hip)
add_conformance_test(chains_vulkan Waiting/*/vulkan*)
set_tests_properties(conformance_chains_vulkan PROPERTIES ENVIRONMENT LP_NUM_THREADS=1)
set_tests_properties(conformance_cuda conformance_hip conformance_chains_streams conformance_wide
                     PROPERTIES RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
set(required chains_vulkan headers metal opencl vulkan vulkan_descriptors)

if(EXISTS ${LOOMFFT_OPENCL_SHUFFLE_VENDORS})
  add_conformance_test(opencl_shuffles Gpu/Algorithms.*/opencl:In/*/opencl)
  set_tests_properties(conformance_opencl_shuffles PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${LOOMFFT_OPENCL_SHUFFLE_VENDORS})
  add_conformance_test(chains_opencl Waiting/*/opencl)
  set_tests_properties(conformance_chains_opencl PROPERTIES
                       ENVIRONMENT "OCL_ICD_VENDORS=${LOOMFFT_OPENCL_SHUFFLE_VENDORS};POCL_WORK_GROUP_METHOD=cbs")
  list(APPEND required chains_opencl opencl_shuffles)
endif()

# These need no GPU, so in CI they must run.
if(LOOMFFT_WERROR)
  list(TRANSFORM required PREPEND conformance_)
  set_tests_properties(${required} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED|Running 0 tests")
  set_property(TEST ${required} APPEND PROPERTY ENVIRONMENT LOOMFFT_WERROR=ON)
endif()

# A measurement, and so no test.
add_executable(time_routes time_routes.cpp)
target_link_libraries(time_routes PRIVATE test_support)
