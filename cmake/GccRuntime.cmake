# A GCC that is not the system's has later run-time libraries than the loader would find. Programs in the build folder
# take them from the compiler, and an installed one from its own copies.

# Conda's compiler points programs at the environment. Beside its OpenBLAS, a copy would be a second OpenMP.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
if(compiler_folder PATH_EQUAL "$ENV{CONDA_PREFIX}/bin")
  return()
endif()

file(RELATIVE_PATH bin_to_runtime ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/halocline)
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${bin_to_runtime})

foreach(name libstdc++.so.6 libgcc_s.so.1 libgomp.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE library
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  # The compiler repeats the name of a library that it does not have.
  if(IS_ABSOLUTE "${library}")
    file(REAL_PATH ${library} library)
    if(NOT library MATCHES "^(/usr)?/lib")
      cmake_path(GET library PARENT_PATH folder)
      list(APPEND CMAKE_BUILD_RPATH ${folder})
      install(FILES ${library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/halocline RENAME ${name})
    endif()
  endif()
endforeach()
