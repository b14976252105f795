# Needs Vulkan's headers and glslang. The loader is found at run time. Handles travel as pointers, which takes 64 bits.
option(LOOMFFT_VULKAN "Build the Vulkan back end, if its headers and glslang are installed" ON)
if(LOOMFFT_VULKAN AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  find_path(LOOMFFT_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
  if(LOOMFFT_VULKAN_INCLUDE_DIR)
    file(STRINGS ${LOOMFFT_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h recent_enough REGEX "^#define VK_VERSION_1_3 ")
  endif()
  # glslang's package ends the configuration if its programs are missing, and may use SPIRV-Tools without finding it.
  find_program(LOOMFFT_GLSLANG_PROGRAM NAMES glslangValidator glslang HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)
  if(LOOMFFT_GLSLANG_PROGRAM)
    find_package(SPIRV-Tools-opt CONFIG QUIET HINTS ENV VULKAN_SDK)
    find_package(glslang CONFIG QUIET HINTS ENV VULKAN_SDK)
  endif()
endif()

if(NOT recent_enough OR NOT TARGET glslang::glslang-default-resource-limits)
  set(missing "Vulkan 1.3's headers or glslang 12 (on Debian: libvulkan-dev, glslang-dev and glslang-tools)")
  if(LOOMFFT_VULKAN AND LOOMFFT_WERROR)
    message(FATAL_ERROR "Install ${missing}, or set LOOMFFT_VULKAN=OFF")
  elseif(LOOMFFT_VULKAN)
    message(STATUS "loomfft goes without Vulkan: it lacks ${missing}")
  endif()
  target_sources(loomfft_code PRIVATE absent.cpp)
  return()
endif()

# The tests and the benchmark ask whether this target exists.
add_library(loomfft_vulkan_tools INTERFACE)
target_include_directories(loomfft_vulkan_tools SYSTEM INTERFACE ${LOOMFFT_VULKAN_INCLUDE_DIR})
target_link_libraries(loomfft_vulkan_tools INTERFACE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)

target_sources(loomfft_code PRIVATE
  commands.cpp context.cpp gpu.cpp hardware.cpp memory.cpp pipeline.cpp queue.cpp spirv.cpp staging.cpp vulkan.cpp)
target_link_libraries(loomfft_code PRIVATE loomfft_vulkan_tools)
