# For find_package(loomfft): defines loomfft::loomfft. loomfft.h is C99, and loomfft.hpp needs C++20.
include("${CMAKE_CURRENT_LIST_DIR}/loomfft-targets.cmake")
