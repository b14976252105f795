# No AMD GPU is needed: real compilers make the kernels, and a mock of the runtime has the interpreter run them.
find_path(LOOMFFT_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS $ENV{ROCM_PATH}/include /opt/rocm/include)
find_library(LOOMFFT_RECENT_HIPRTC hiprtc PATHS ${PROJECT_BINARY_DIR}/rocm/lib NO_DEFAULT_PATH
             DOC "The hiprtc of ROCm 6.3 or later")
find_library(LOOMFFT_SYSTEM_HIPRTC NAMES hiprtc amdhip64 HINTS $ENV{ROCM_PATH}/lib /opt/rocm/lib)

if(LOOMFFT_WERROR AND NOT (LOOMFFT_HIP_INCLUDE_DIR AND LOOMFFT_RECENT_HIPRTC AND LOOMFFT_SYSTEM_HIPRTC))
  message(SEND_ERROR "The HIP tests need HIP's headers and two versions of hiprtc: tools/needs/hip.sh installs them")
endif()
if(NOT LOOMFFT_HIP_INCLUDE_DIR)
  message(STATUS "The HIP tests are not built: they need hip/hip_runtime_api.h")
  return()
endif()

# It has the runtime's name, so the library finds it as it finds the runtime that a program is linked with.
add_library(mock_hip SHARED mock.cpp mock_compiler.cpp)
set_target_properties(mock_hip PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7)
set_source_files_properties(mock.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # HIP's own types have file-local bases
target_include_directories(mock_hip SYSTEM PUBLIC ${LOOMFFT_HIP_INCLUDE_DIR})
target_include_directories(mock_hip PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_definitions(mock_hip PUBLIC __HIP_PLATFORM_AMD__)
# loomfft declares HIP's enumerations as int, which a sanitizer would take for other functions.
target_compile_options(mock_hip PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)

add_executable(hip_test hip_test.cpp)
target_link_libraries(hip_test PRIVATE test_support mock_hip)

# The mock plays the same version of ROCm as the compiler.
function(add_hip_test name hiprtc rocm architectures)
  if(hiprtc)
    add_test(NAME ${name} COMMAND hip_test)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "LOOMFFT_HIPRTC=${hiprtc};LOOMFFT_MOCK_ROCM=${rocm};LOOMFFT_HIP_ARCHITECTURES=${architectures}")
  endif()
endfunction()

add_hip_test(hip ${LOOMFFT_RECENT_HIPRTC} 6 "gfx90a:sramecc+:xnack- gfx1100 gfx942 gfx1201")
add_hip_test(hip_rocm_5 ${LOOMFFT_SYSTEM_HIPRTC} 5 "gfx90a:sramecc+:xnack- gfx1030")
