find_library(LOOMFFT_RECENT_HIPRTC hiprtc PATHS ${PROJECT_BINARY_DIR}/rocm/lib NO_DEFAULT_PATH
             DOC "The hiprtc of ROCm 6.3 or later")
file(GLOB slang ${PROJECT_SOURCE_DIR}/.venv/slang/libslang-compiler.so*)
set(LOOMFFT_SLANG "" CACHE FILEPATH "Slang's compiler library, if not the one that tools/test installs")

# Builds and runs kernels around emitted headers, through collectives/toolchain.hpp. Some of what it links is made in
# later folders, and some not at all.
add_library(toolchain STATIC toolchain.cpp)
target_link_libraries(toolchain PUBLIC test_support $<TARGET_NAME_IF_EXISTS:vulkan_test_support>
                                PRIVATE $<TARGET_NAME_IF_EXISTS:metal_shim>)
target_compile_definitions(toolchain
  PUBLIC $<$<TARGET_EXISTS:vulkan_test_support>:LOOMFFT_HAS_VULKAN>
  PRIVATE $<$<TARGET_EXISTS:metal_shim>:LOOMFFT_METAL_SHIM="${PROJECT_SOURCE_DIR}/tests/metal/metal_stdlib">
          LOOMFFT_HIPRTC="$<$<BOOL:${LOOMFFT_RECENT_HIPRTC}>:${LOOMFFT_RECENT_HIPRTC}>"
          LOOMFFT_SLANG="$<IF:$<BOOL:${LOOMFFT_SLANG}>,${LOOMFFT_SLANG},$<IF:$<BOOL:${slang}>,${slang},libslang-compiler.so>>")

add_executable(collectives_test arguments_test.cpp buffers_test.cpp groups_test.cpp speed_test.cpp)
target_link_libraries(collectives_test PRIVATE toolchain loomfft_bench)

# Any further arguments set variables.
function(add_collectives_test name filter)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env ${ARGN} $<TARGET_FILE:collectives_test> --gtest_filter=${filter})
  if(LOOMFFT_WERROR)
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED|Running 0 tests")
  endif()
endfunction()

add_collectives_test(collectives -*Header.*:Named.*)
add_collectives_test(collectives_headers *Header.*)
set(vendors ${PROJECT_BINARY_DIR}/pocl/etc/OpenCL/vendors)
if(EXISTS ${vendors})
  add_collectives_test(collectives_opencl_shuffles *Header.Matches*/opencl:Buffers.*Opencl* OCL_ICD_VENDORS=${vendors})
endif()
set_source_files_properties(groups_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # its Type is not the public one
