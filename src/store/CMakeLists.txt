find_package(nlohmann_json 3.9 REQUIRED)
target_sources(loomfft_code PRIVATE
  envelope.cpp files.cpp folder.cpp images.cpp json.cpp planning.cpp statements.cpp tuning_file.cpp)
target_link_libraries(loomfft_code PRIVATE nlohmann_json::nlohmann_json)

# Stored kernels, tables and choices are taken only by a library with the same sources. A change to any of them compiles
# one more line.
set(root ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.cpp ${root}/*.hpp)
list(FILTER sources EXCLUDE REGEX "^(bench|check)/")
list(JOIN sources "\n" lines)
set(list ${CMAKE_CURRENT_BINARY_DIR}/sources.txt)
file(CONFIGURE OUTPUT ${list} CONTENT "${lines}")
list(TRANSFORM sources PREPEND ${root}/)
set(script ${PROJECT_SOURCE_DIR}/cmake/generator_hash.cmake)
set(hash ${CMAKE_CURRENT_BINARY_DIR}/generator_hash.cpp)
# Compilers may evaluate a call's arguments in different orders, and so lay the tables out differently.
add_custom_command(OUTPUT ${hash} DEPENDS ${script} ${list} ${sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DLIST=${list} -DOUTPUT=${hash}
          -DSALT=${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}-${CMAKE_SYSTEM_PROCESSOR} -P ${script})
add_library(loomfft_generator_hash STATIC ${hash})
target_link_libraries(loomfft_code INTERFACE loomfft_generator_hash)
