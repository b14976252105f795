# What libFuzzer feeds to each parser. Only tools/sanitize links and runs them.
add_library(fuzz_targets OBJECT files.cpp fuzz.cpp structs.cpp)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC test_support)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize-coverage")
  set_target_properties(fuzz_targets PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

add_executable(fuzz ../../cli/arguments.cpp ../../cli/npy.cpp ../../cli/npy_header.cpp ../../cli/output_file.cpp)
target_link_libraries(fuzz PRIVATE fuzz_targets test_heap -fsanitize=fuzzer)
