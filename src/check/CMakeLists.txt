# The independent reference, and the self-test that holds a device to it.
add_library(loomfft_check STATIC
  arrays.cpp convolution.cpp convolution_reference.cpp definitions.cpp describe.cpp direct_sums.cpp expected.cpp
  formulas.cpp fusions.cpp host.cpp lengths.cpp memory.cpp nufft_case.cpp nufft_trial.cpp reference.cpp selftest.cpp
  sites.cpp stored.cpp trial.cpp trials.cpp)
target_link_libraries(loomfft_check PUBLIC loomfft_objects Threads::Threads)
# Two doubles are only more precise than one if they round as written.
target_compile_options(loomfft_check PRIVATE -fno-fast-math -ffp-contract=off)
# Among joined sources, GCC takes each for a header, and warns of file-local types in its templates.
target_compile_options(loomfft_check PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
