# Finds nvcc, its host compiler, and the CUDA headers that belong to it.
#
# scripts/try-nvcc judges each candidate. One that is too old, or that cannot work with this
# machine's compilers or glibc, is passed over.

set(WARPSCHOOL_NVCC "" CACHE FILEPATH "The nvcc to use; empty means the first suitable one")
set(WARPSCHOOL_OTHER_NVCC "" CACHE FILEPATH
    "An nvcc of the other major version, so that an installation serves both CUDA 12 and 13")
set(chosen_nvcc "${WARPSCHOOL_NVCC}")

# An older g++ may take the host compiler's place, unless that was the user's choice.
set(trial_option "")
if(NOT WARPSCHOOL_HOST_COMPILER AND "$ENV{NVCC_CCBIN}" STREQUAL "")
  set(trial_option --or-older)
endif()

# nvcc is told which host compiler to use, so that the same one can link. It is fussy about
# versions of clang, so a harness built with clang++ still prefers g++ for this.
if(NOT WARPSCHOOL_HOST_COMPILER)
  find_program(gnu_compiler g++ NO_CACHE)
  if(gnu_compiler AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(WARPSCHOOL_HOST_COMPILER "${gnu_compiler}")
  else()
    set(WARPSCHOOL_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
  endif()
endif()
# nvcc's own variable, by which scripts/fetch learns of the choice.
if("$ENV{NVCC_CCBIN}" STREQUAL "")
  set(ENV{NVCC_CCBIN} "${WARPSCHOOL_HOST_COMPILER}")
endif()

# Sets nvcc_release, nvcc_major, nvcc_headers and nvcc_host if this nvcc will do, and otherwise
# nvcc_cause. Further arguments are options of the script.
function(try_nvcc nvcc)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/try-nvcc" ${ARGN} "${nvcc}" "$ENV{NVCC_CCBIN}"
                  OUTPUT_VARIABLE answer)
  foreach(name release headers host cause)
    string(REGEX MATCH "\n${name}=([^\n]*)" line "\n${answer}")
    set(nvcc_${name} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  endforeach()
  string(REGEX MATCH "^release=([0-9]+)" line "${answer}")
  set(nvcc_major "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Sets `result` to each nvcc that is installed, in the order of preference and without repeats.
function(list_nvccs result)
  string(REPLACE ":" ";" path "$ENV{PATH}")
  set(found "")
  set(seen "")
  foreach(folder "${PROJECT_SOURCE_DIR}/.deps/nvcc/bin" ${path} /usr/local/cuda/bin /opt/cuda/bin)
    if(EXISTS "${folder}/nvcc")
      file(REAL_PATH "${folder}/nvcc" real)
      if(NOT real IN_LIST seen)
        list(APPEND seen "${real}")
        list(APPEND found "${folder}/nvcc")
      endif()
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Sets WARPSCHOOL_NVCC, WARPSCHOOL_CUDA_INCLUDE, WARPSCHOOL_CUDA_RELEASE and WARPSCHOOL_CUDA_MAJOR,
# unless no nvcc here will do. They stay out of the cache, which holds only the user's choice and so
# cannot go stale.
function(find_nvcc)
  if(chosen_nvcc)
    set(candidates "${chosen_nvcc}")
  else()
    list_nvccs(candidates)
  endif()
  foreach(nvcc IN LISTS candidates)
    try_nvcc("${nvcc}" ${trial_option})
    if(chosen_nvcc AND NOT nvcc_release)
      # NVCC_CCBIN may yet name a compiler that suits it, and each check says so until it does.
      try_nvcc("${nvcc}" --headers-only)
    endif()
    if(nvcc_release)
      message(STATUS "nvcc: ${nvcc}, headers in ${nvcc_headers}")
      set(WARPSCHOOL_NVCC "${nvcc}" PARENT_SCOPE)
      set(WARPSCHOOL_CUDA_INCLUDE "${nvcc_headers}" PARENT_SCOPE)
      set(WARPSCHOOL_CUDA_RELEASE ${nvcc_release} PARENT_SCOPE)
      set(WARPSCHOOL_CUDA_MAJOR ${nvcc_major} PARENT_SCOPE)
      if(trial_option)
        set(WARPSCHOOL_HOST_COMPILER "${nvcc_host}" PARENT_SCOPE)
      endif()
      return()
    elseif(chosen_nvcc)
      message(FATAL_ERROR "WARPSCHOOL_NVCC will not do: ${nvcc_cause}. `make WARPSCHOOL_NVCC=` goes "
                          "back to searching.")
    endif()
    message(NOTICE "Passing over an nvcc: ${nvcc_cause}.")
  endforeach()
endfunction()

# Sets WARPSCHOOL_OTHER_CUDA_INCLUDE and WARPSCHOOL_OTHER_CUDA_MAJOR, which is 0 if none is wanted.
function(find_other_nvcc)
  set(WARPSCHOOL_OTHER_CUDA_MAJOR 0 PARENT_SCOPE)
  if(NOT WARPSCHOOL_OTHER_NVCC)
    return()
  endif()
  try_nvcc("${WARPSCHOOL_OTHER_NVCC}" --headers-only)
  if(nvcc_major EQUAL WARPSCHOOL_CUDA_MAJOR)
    set(nvcc_cause "it is of CUDA ${nvcc_major}, like the first")
  endif()
  if(nvcc_cause)
    message(FATAL_ERROR "WARPSCHOOL_OTHER_NVCC will not do: ${nvcc_cause}. "
                        "`make WARPSCHOOL_OTHER_NVCC=` does without.")
  endif()
  set(WARPSCHOOL_OTHER_CUDA_INCLUDE "${nvcc_headers}" PARENT_SCOPE)
  set(WARPSCHOOL_OTHER_CUDA_MAJOR ${nvcc_major} PARENT_SCOPE)
endfunction()
