# loomfft_add_pytest(NAME [VARIABLE=value ...]) registers the current folder's Python tests with CTest. They
# leave the user's cache folder alone.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

function(loomfft_add_pytest name)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  # Without bytecode, every program that they start would compile SciPy or matplotlib again.
  set(environment LOOMFFT_CACHE_DIR= PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 3000 COST 100)
endfunction()
