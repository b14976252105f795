# The benchmark, and a module for each peer that is installed. The command loads those at run time.
find_package(nlohmann_json 3.9 REQUIRED)
add_library(loomfft_bench STATIC agenda.cpp benchmark.cpp child.cpp crew.cpp figures.cpp floor.cpp fused.cpp
  fused_specimen.cpp fused_suites.cpp json.cpp libraries.cpp nufft.cpp nufft_peer.cpp own_fused.cpp random_suite.cpp
  report.cpp rig.cpp specimen.cpp station.cpp suites.cpp worker.cpp)
# Optimising the JSON library would only slow the build.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(loomfft_bench PUBLIC loomfft_check PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE lib)
target_compile_definitions(loomfft_bench PRIVATE LOOMFFT_PEERS_FROM_COMMAND="${lib}/loomfft")
add_subdirectory(peers)
