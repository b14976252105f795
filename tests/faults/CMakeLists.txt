# Lack of memory and devices that fail. These programs replace operator new.
add_library(test_heap OBJECT heap.cpp)
target_include_directories(test_heap PUBLIC ..)

loomfft_add_test(faults_test allocation_test.cpp failures_test.cpp limits_test.cpp)
target_link_libraries(faults_test PRIVATE test_heap)
