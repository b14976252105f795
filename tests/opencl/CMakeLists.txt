# One program, run on three drivers. Run by hand, it takes the best OpenCL device and skips what that cannot do.
find_package(OpenCL QUIET)
find_program(LOOMFFT_OCLGRIND oclgrind)
set(LOOMFFT_OPENCL_SHUFFLE_VENDORS ${PROJECT_BINARY_DIR}/pocl/etc/OpenCL/vendors
    CACHE PATH "The OCL_ICD_VENDORS of a driver with subgroup shuffles")

function(go_without what)
  if(LOOMFFT_WERROR)
    message(SEND_ERROR "The OpenCL tests need ${what}: tools/needs/opencl.sh installs it")
  else()
    message(STATUS "The OpenCL tests go without ${what}")
  endif()
endfunction()

if(NOT LOOMFFT_OPENCL)
  return()
elseif(NOT TARGET OpenCL::OpenCL)
  go_without("OpenCL's headers and loader")
  return()
endif()

add_executable(opencl_test drivers_test.cpp failures_test.cpp queues_test.cpp)
target_link_libraries(opencl_test PRIVATE test_support OpenCL::OpenCL)
# drivers_test.cpp stands between the library and the loader.
set_target_properties(opencl_test PROPERTIES ENABLE_EXPORTS ON)

# Any further arguments are a command that runs the program.
function(add_opencl_test name filter)
  add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:opencl_test> --gtest_filter=${filter})
  if(LOOMFFT_WERROR)
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED|Running 0 tests")
  endif()
endfunction()

add_opencl_test(opencl -OpenclShuffles.*:Oclgrind.*)

if(EXISTS ${LOOMFFT_OPENCL_SHUFFLE_VENDORS})
  add_opencl_test(opencl_shuffles -Oclgrind.*
                  ${CMAKE_COMMAND} -E env OCL_ICD_VENDORS=${LOOMFFT_OPENCL_SHUFFLE_VENDORS})
else()
  go_without("a driver with shuffles")
endif()

if(LOOMFFT_OCLGRIND)
  # With its optimiser on, Oclgrind 21.10 stores undefined vectors that the source does not have.
  add_opencl_test(opencl_oclgrind Oclgrind.* ${LOOMFFT_OCLGRIND} --data-races --uniform-writes --uninitialized
                  --check-api --build-options -cl-opt-disable --log ${CMAKE_CURRENT_BINARY_DIR}/oclgrind.log)
else()
  go_without(Oclgrind)
endif()
