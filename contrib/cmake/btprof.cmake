# Puts btprof in front of every compile and link. Either include() it after project(), or leave the
# project as it is:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=/path/to/btprof.cmake
#
# A launcher that the project sets, such as ccache, stays behind btprof. Links need CMake 3.21.
find_program(BTPROF_PROGRAM btprof HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
if(NOT BTPROF_PROGRAM)
  message(WARNING "btprof was not found, so this build is not profiled. Set BTPROF_PROGRAM.")
  return()
endif()

function(_btprof_add_in_front list_name)
  if(NOT "${${list_name}}" MATCHES "(^|[/;])btprof(;|$)")
    set(${list_name} "${BTPROF_PROGRAM}" ${${list_name}} PARENT_SCOPE)
  endif()
endfunction()

# A RULE_LAUNCH_ property is a piece of shell command that comes before any launcher. A cache there
# would take btprof for the compiler, whereas CMake's own tools run whatever follows them.
function(_btprof_wrap_step target directory rule_name)
  get_property(rule TARGET "${target}" PROPERTY ${rule_name})
  if(NOT rule)
    get_property(rule DIRECTORY "${directory}" PROPERTY ${rule_name})
  endif()
  if(NOT rule)
    get_property(rule GLOBAL PROPERTY ${rule_name})
  endif()
  if(rule MATCHES "(^|[/ \"])btprof([ \"]|$)")
    return()
  elseif(rule AND NOT rule MATCHES " --launch | -E time")
    string(REPLACE "'" "'\\''" program "${BTPROF_PROGRAM}")
    string(REPLACE "$" "$$" program "${program}")
    set_property(TARGET "${target}" PROPERTY ${rule_name} "'${program}' ${rule}")
    return()
  endif()
  foreach(tool IN LISTS ARGN)
    get_property(launcher TARGET "${target}" PROPERTY ${tool}_LAUNCHER)
    set(launcher ${launcher})
    _btprof_add_in_front(launcher)
    set_property(TARGET "${target}" PROPERTY ${tool}_LAUNCHER ${launcher})
  endforeach()
endfunction()

function(_btprof_wrap_directory directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET "${target}" PROPERTY TYPE)
    if(NOT type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      _btprof_wrap_step("${target}" "${directory}" RULE_LAUNCH_COMPILE
                        C_COMPILER CXX_COMPILER Fortran_COMPILER CUDA_COMPILER)
      _btprof_wrap_step("${target}" "${directory}" RULE_LAUNCH_LINK C_LINKER CXX_LINKER)
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _btprof_wrap_directory("${child}")
  endforeach()
endfunction()

# Only at the end is it known which launchers the project has set. An older CMake cannot wait.
get_property(_btprof_is_deferred GLOBAL PROPERTY _BTPROF_IS_DEFERRED)
if(CMAKE_VERSION VERSION_LESS 3.19)
  foreach(_btprof_language IN ITEMS C CXX Fortran CUDA)
    _btprof_add_in_front(CMAKE_${_btprof_language}_COMPILER_LAUNCHER)
  endforeach()
elseif(NOT _btprof_is_deferred)
  set_property(GLOBAL PROPERTY _BTPROF_IS_DEFERRED ON)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _btprof_wrap_directory "${CMAKE_SOURCE_DIR}")
endif()
