# What was written against a release must keep working. Each folder here is one release's, and never changes.
foreach(release 0.1)
  add_executable(release_${release}_c ${release}/program.c)
  add_executable(release_${release}_cpp ${release}/program.cpp)
  # As if it had been compiled then.
  add_executable(release_${release}_binary ${release}/program.c)
  target_compile_definitions(release_${release}_binary PRIVATE WITH_ITS_OWN_HEADER)
  foreach(program c cpp binary)
    target_link_libraries(release_${release}_${program} PRIVATE loomfft::loomfft m)
    add_test(NAME release_${release}_${program}
             COMMAND release_${release}_${program} ${PROJECT_SOURCE_DIR}/tests/store/version1)
  endforeach()
endforeach()

if(LOOMFFT_BUILD_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
  list(JOIN MPI_CXX_INCLUDE_DIRS : mpi_folders)
  loomfft_add_pytest(releases PYTHONPATH=${PROJECT_BINARY_DIR}/python LOOMFFT_COMMAND=$<TARGET_FILE:loomfft_command>
                     CC=${CMAKE_C_COMPILER} C_INCLUDE_PATH=${mpi_folders})
endif()
