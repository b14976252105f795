target_sources(loomfft_code PRIVATE box.cpp cpu_gridder.cpp gpu_gridder.cpp interpolate_kernel.cpp locate_kernels.cpp
  method.cpp patch_cost.cpp pipeline.cpp problem.cpp prolate.cpp sort_kernels.cpp spread_kernels.cpp survey.cpp
  transform.cpp turns.cpp walk.cpp)
