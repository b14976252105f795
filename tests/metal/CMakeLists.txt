# Metal without a Mac: its text runs over a shim, and the back end, built on Apple's metal-cpp, over a mock.
if(APPLE)
  return() # there, the tests of every device meet the real thing
endif()

function(go_without what)
  if(LOOMFFT_WERROR)
    message(FATAL_ERROR "The Metal tests need ${what}: tools/test installs it")
  endif()
  message(STATUS "Some Metal tests are left out, for lack of ${what}")
endfunction()

find_program(LOOMFFT_CLANG NAMES clang++-14 clang++ DOC "clang++ 14 or later")
if(NOT LOOMFFT_CLANG)
  go_without(clang)
  return()
endif()

add_library(metal_shim STATIC fibers.cpp shim.cpp)
target_link_libraries(metal_shim PUBLIC test_support)
target_compile_definitions(metal_shim PRIVATE LOOMFFT_CLANG="${LOOMFFT_CLANG}"
                                              LOOMFFT_SHIM_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
loomfft_add_test(metal_test shim_test.cpp)
target_link_libraries(metal_test PRIVATE metal_shim)

loomfft_add_pytest(xcframework CLANG=${LOOMFFT_CLANG})

find_path(metal_cpp Metal/MTLDevice.hpp HINTS ${LOOMFFT_METAL_CPP} ENV LOOMFFT_METAL_CPP NO_CACHE
          PATHS ${PROJECT_SOURCE_DIR}/.venv/metal-cpp)
find_library(LOOMFFT_BLOCKS BlocksRuntime)
if(NOT metal_cpp OR NOT LOOMFFT_BLOCKS)
  go_without("metal-cpp or libblocksruntime-dev")
  return()
endif()

set(sdk ${CMAKE_CURRENT_BINARY_DIR}/sdk)
foreach(header CoreFoundation/CoreFoundation.h IOSurface/IOSurfaceRef.h TargetConditionals.h dispatch/dispatch.h
               mach/mach.h objc/message.h objc/runtime.h simd/simd.h)
  file(CONFIGURE OUTPUT ${sdk}/${header} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/apple_sdk.hpp\"\n")
endforeach()

# metal-cpp uses blocks, so clang compiles the back end, whatever compiles the rest. These objects come before the
# library's archive, whose absent.cpp is then never linked.
get_property(sources GLOBAL PROPERTY LOOMFFT_METAL_SOURCES)
set(includes $<TARGET_PROPERTY:loomfft_code,INCLUDE_DIRECTORIES>)
set(definitions $<TARGET_PROPERTY:loomfft_code,COMPILE_DEFINITIONS> METALCPP_SYMBOL_VISIBILITY_HIDDEN
                __MAC_OS_X_VERSION_MIN_REQUIRED=130000)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # For a sanitizer's sake. Objective-C sends every message through a pointer of another type.
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} -fno-sanitize=function")
endif()
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${LOOMFFT_CLANG} ${flags} -std=c++20 -fblocks -fPIC -fvisibility=hidden -Wall -Wextra
            -Wshadow -Wno-missing-field-initializers $<$<BOOL:${LOOMFFT_WERROR}>:-Werror> -isystem ${sdk}
            -isystem ${metal_cpp} "-I$<JOIN:${includes},;-I>" "-D$<JOIN:${definitions},;-D>" -MD -MF ${name}.d
            -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  target_sources(metal_test PRIVATE ${name}.o)
endforeach()
target_sources(metal_test PRIVATE mock_device.cpp mock_queue.cpp objects.cpp runtime_test.cpp)
target_link_libraries(metal_test PRIVATE loomfft_bench ${LOOMFFT_BLOCKS})

add_test(NAME metal_cpp_is_hidden COMMAND ${CMAKE_READELF} --syms --wide ${CMAKE_CURRENT_BINARY_DIR}/apple.o)
set_tests_properties(metal_cpp_is_hidden PROPERTIES PASS_REGULAR_EXPRESSION "GLOBAL +HIDDEN +[0-9]+ _ZN3MTL"
                                                    FAIL_REGULAR_EXPRESSION "GLOBAL +DEFAULT +[0-9]")
