target_sources(loomfft_code PRIVATE box.cpp box_points.cpp cpu_gridder.cpp gather.cpp gather_kernel.cpp
  interpolate_kernel.cpp locate_kernels.cpp locator.cpp method.cpp patch_cost.cpp patch_gridder.cpp pipeline.cpp
  problem.cpp prolate.cpp sort_kernels.cpp spread_kernels.cpp survey.cpp transform.cpp turns.cpp walk.cpp)
