# loomfft_add_pytest(NAME [VARIABLE=value ...]) registers the current folder's Python tests with CTest. They
# leave the user's cache folder alone.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(loomfft_add_pytest name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "LOOMFFT_CACHE_DIR=;${ARGN}" TIMEOUT 900)
endfunction()
