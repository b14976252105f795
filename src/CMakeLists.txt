find_package(fmt 8 REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_path(LOOMFFT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(loomfft_code OBJECT
  algebra/axis_steps.cpp algebra/form.cpp algebra/frame.cpp algebra/program.cpp algebra/rader.cpp
  algebra/real_recipes.cpp algebra/real_spectrum.cpp algebra/recipes.cpp algebra/round_trip.cpp algebra/steps.cpp
  algebra/tables.cpp algebra/windows.cpp
  api/collectives.cpp api/convolution_problems.cpp api/convolutions.cpp api/devices.cpp api/edge.cpp api/emit.cpp
  api/expressions.cpp api/launches.cpp api/nufft.cpp api/planning.cpp api/plans.cpp api/problems.cpp api/shapes.cpp
  api/statuses.cpp api/vulkan.cpp
  core/checks.cpp core/convolution.cpp core/convolution_checks.cpp core/describe.cpp core/double_double.cpp
  core/expression.cpp core/expression_arithmetic.cpp core/expression_builder.cpp core/expression_complex.cpp
  core/expression_scope.cpp core/expression_series.cpp core/expression_tokens.cpp core/expression_values.cpp
  core/footprint.cpp core/hash.cpp core/lattice.cpp core/numbers.cpp core/problem.cpp core/roots.cpp core/storage.cpp
  cpu/collectives.cpp cpu/constants.cpp cpu/convert.cpp cpu/correlations.cpp cpu/executor.cpp cpu/pairs.cpp
  cpu/positions.cpp cpu/prefetch.cpp cpu/processor.cpp cpu/routine.cpp cpu/rows.cpp cpu/simd.cpp cpu/step_loops.cpp
  cpu/threads.cpp cpu/tile.cpp cpu/tile_code.cpp cpu/transfers.cpp cpu/workspace.cpp
  exec/collective.cpp exec/compiled_convolution.cpp exec/compiled_plan.cpp exec/devices.cpp exec/direct_launch.cpp
  exec/headers.cpp exec/launch_checks.cpp exec/measure.cpp exec/operand.cpp exec/pass_runner.cpp exec/preview.cpp
  exec/tables.cpp
  ir/builder.cpp ir/collectives.cpp ir/formats.cpp ir/index.cpp ir/loops.cpp ir/number.cpp ir/primitives.cpp
  ir/reals.cpp ir/twofold.cpp
  kernel/arrays.cpp kernel/banks.cpp kernel/butterfly.cpp kernel/chain.cpp kernel/collectives_header.cpp
  kernel/colouring.cpp kernel/constants.cpp kernel/evaluate.cpp kernel/exchange.cpp kernel/expressions.cpp
  kernel/extras.cpp kernel/fft_header.cpp kernel/generate.cpp kernel/grid.cpp kernel/handoff.cpp kernel/header_names.cpp
  kernel/index_table.cpp kernel/maps.cpp kernel/moves.cpp kernel/position.cpp kernel/rader_exchange.cpp
  kernel/shared_exchange.cpp kernel/shuffled_exchange.cpp kernel/signature.cpp kernel/sliced_exchange.cpp
  kernel/stages.cpp kernel/sweeps.cpp kernel/tile.cpp kernel/tile_memory.cpp
  plan/access.cpp plan/alternatives.cpp plan/buffers.cpp plan/chain.cpp plan/chain_tiler.cpp plan/convolution.cpp
  plan/cuts.cpp plan/draft.cpp plan/embedded.cpp plan/explain.cpp plan/fast_lengths.cpp plan/group_cost.cpp
  plan/group_tiler.cpp plan/in_place.cpp plan/methods.cpp plan/pass.cpp plan/planner.cpp plan/rader_phases.cpp
  plan/radices.cpp plan/schedule.cpp plan/search.cpp plan/spread.cpp plan/tiler.cpp plan/vector_chains.cpp
  plan/vector_radices.cpp plan/vector_tiler.cpp plan/workload.cpp
  print/body.cpp print/cuda_dialect.cpp print/expression.cpp print/glsl_dialect.cpp print/hlsl_dialect.cpp
  print/metal_dialect.cpp print/opencl_dialect.cpp print/overloads.cpp print/printer.cpp
  runtime/cuda/compiler.cpp runtime/cuda/cuda.cpp runtime/cuda/driver.cpp runtime/cuda/kernel.cpp runtime/device.cpp
  runtime/host/host.cpp runtime/kernel_images.cpp runtime/library.cpp runtime/nominal.cpp runtime/registry.cpp
  runtime/typical.cpp)
target_include_directories(loomfft_code SYSTEM PRIVATE ${LOOMFFT_XXHASH_INCLUDE_DIR})
target_include_directories(loomfft_code PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(loomfft_code PUBLIC fmt::fmt hwy::hwy pthreadpool Threads::Threads ${CMAKE_DL_LIBS})
# Roots of unity and the CPU's results must round as written, whatever flags a parent project sets.
target_compile_options(loomfft_code PRIVATE -fno-fast-math -ffp-contract=off)
# At -O3, GCC 12's loop unswitching miscompiles butterfly_product. Nothing here gains from that level.
target_compile_options(loomfft_code PRIVATE $<$<CONFIG:Release>:-O2>)
# GCC 12 may rewrite a loop's addresses to have no base, take those for null, and then drop calls to the function.
target_compile_options(loomfft_code PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-delete-null-pointer-checks>)
# On x86 it clears a small struct with a string instruction, which is slow to start. A launch clears several.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mstringop-strategy=libcall LOOMFFT_HAS_STRING_STRATEGY)
target_compile_options(loomfft_code PRIVATE $<$<BOOL:${LOOMFFT_HAS_STRING_STRATEGY}>:-mstringop-strategy=libcall>)
set_source_files_properties(api/edge.cpp PROPERTIES COMPILE_DEFINITIONS LOOMFFT_VERSION="${PROJECT_VERSION}")
# Highway includes these once for each instruction set.
set_source_files_properties(cpu/simd.cpp nufft/box.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  # With a sanitizer's checks in its unrolled loops, optimising it takes over eight minutes.
  set_property(SOURCE cpu/simd.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)
  # glslang is built without run-time types.
  set_property(SOURCE runtime/vulkan/spirv.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=vptr)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Highway gives its functions this target, and the constructors that the compiler writes must have it to inline them.
  set_property(SOURCE cpu/simd.cpp nufft/box.cpp APPEND PROPERTY COMPILE_OPTIONS -march=armv8-a+crypto)
endif()
foreach(back_end hip metal opencl streams vulkan)
  add_subdirectory(runtime/${back_end})
endforeach()
add_subdirectory(nufft)
add_subdirectory(store)

# Everything, for the command and the tests. The naive evaluator is of no use to the shared library.
add_library(loomfft_objects STATIC algebra/evaluate.cpp)
target_link_libraries(loomfft_objects PUBLIC loomfft_code)

add_library(loomfft SHARED)
add_library(loomfft::loomfft ALIAS loomfft)
target_link_libraries(loomfft PRIVATE loomfft_code)
target_include_directories(loomfft PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(loomfft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
  # Only the C interface is exported. The library is never unloaded, since its threads may still be waiting in it.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
  target_link_options(loomfft PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--no-undefined)
  set_target_properties(loomfft PROPERTIES LINK_DEPENDS ${exports})
endif()
