loomfft_add_test(nufft_test api_test.cpp host_test.cpp property_test.cpp)
