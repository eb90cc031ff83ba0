# Puts btprof in front of every compile and link. Either include() it after project(), or leave the
# project as it is:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=/path/to/btprof.cmake
#
# A launcher that is already set, such as ccache, stays behind btprof. Links need CMake 3.21.
find_program(BTPROF_PROGRAM btprof HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
if(NOT BTPROF_PROGRAM)
  message(WARNING "btprof was not found, so this build is not profiled. Set BTPROF_PROGRAM.")
  return()
endif()

foreach(_btprof_launcher IN ITEMS C_COMPILER CXX_COMPILER Fortran_COMPILER CUDA_COMPILER C_LINKER CXX_LINKER)
  list(FIND CMAKE_${_btprof_launcher}_LAUNCHER "${BTPROF_PROGRAM}" _btprof_place)
  if(_btprof_place EQUAL -1)
    set(CMAKE_${_btprof_launcher}_LAUNCHER "${BTPROF_PROGRAM}" ${CMAKE_${_btprof_launcher}_LAUNCHER})
  endif()
endforeach()
